// Times each kernel that handles secrets on two classes of input, fixed and
// random, in random order, and compares them with Welch's t-test: the method of
// Reparaz, Balasch and Verbauwhede, "Dude, is my code constant time?".
//
// It is compiled for one back end, and prints a line of name and t for each.

#include <x86intrin.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <random>
#include <vector>

#include "core/internal/parameters.h"
#include "core/kem/compare.h"
#include "core/kem/encoding.h"
#include "core/kem/field.h"
#include "core/kem/ntt.h"
#include "core/kem/poly.h"
#include "core/kem/products.h"
#include "core/kem/sampling.h"
#include "core/kernels/challenge.h"
#include "core/kernels/ntt.h"
#include "core/kernels/packing.h"
#include "core/kernels/poly.h"
#include "core/kernels/products.h"
#include "core/kernels/rounding.h"
#include "core/kernels/small_poly.h"
#include "core/kernels/sponge_lanes.h"

namespace pqsign::internal::PQSIGN_TARGET {
namespace {

using P = Level3;

constexpr size_t kSamples = 200'000;
constexpr size_t kInputs = 16;  // Of each class, all in the first-level cache.

struct Sample {
  bool is_random;
  double cycles;
};

// Over the samples that took at most `limit`.
double WelchT(const std::vector<Sample>& samples, double limit) {
  double count[2] = {};
  double sum[2] = {};
  double squares[2] = {};
  for (const auto& [is_random, cycles] : samples) {
    if (cycles > limit) continue;
    count[is_random] += 1;
    sum[is_random] += cycles;
    squares[is_random] += cycles * cycles;
  }
  double mean[2];
  double error = 0;
  for (const int i : {0, 1}) {
    mean[i] = sum[i] / count[i];
    error += (squares[i] / count[i] - mean[i] * mean[i]) / count[i];
  }
  return error > 0 ? std::abs(mean[0] - mean[1]) / std::sqrt(error) : 0;
}

// Interrupts give a long tail, so the test is repeated with it cut off.
double LargestT(std::vector<Sample> samples) {
  std::ranges::sort(samples, {}, &Sample::cycles);
  double largest = 0;
  for (const size_t percent : {50, 75, 90, 99}) {
    const double limit = samples[samples.size() * percent / 100].cycles;
    largest = std::max(largest, WelchT(samples, limit));
  }
  return largest;
}

// The fixed input is zero, and the random one has coefficients in [0, bound).
template <class Kernel>
void Measure(const char* name, int32_t bound, Kernel kernel) {
  std::mt19937_64 random(1);
  std::vector<Poly> inputs(kInputs);
  for (Poly& poly : inputs) {
    for (int32_t& x : poly.coefficients) x = random() % bound;
  }
  std::vector<Sample> samples(kSamples);
  for (Sample& sample : samples) {
    // Both classes are made by the same instructions, at the same address.
    sample.is_random = random() % 2 == 1;
    const int32_t mask = -static_cast<int32_t>(sample.is_random);
    const Poly& source = inputs[random() % kInputs];
    Poly input;
    for (int i = 0; i < kVectors; ++i) input.Set(i, source.Get(i) & mask);
    __asm__ volatile("mfence; lfence" : : "r"(&input) : "memory");
    const uint64_t start = __rdtsc();
    _mm_lfence();
    const auto output = kernel(input);
    __asm__ volatile("lfence" : : "r"(&output) : "memory");
    sample.cycles = static_cast<double>(__rdtsc() - start);
  }
  std::printf("%s %.1f\n", name, LargestT(samples));
}

void MeasureTransforms() {
  Measure("ntt", kQ, [](const Poly& in) {
    NttPoly out;
    Ntt(in, out);
    return out;
  });
  Measure("product-and-inverse-ntt", kQ, [](const Poly& in) {
    Poly out;
    const auto factor = std::bit_cast<NttPoly>(in);
    MultiplyPolys(factor, factor, out);
    return out;
  });
}

void MeasureRounding() {
  Measure("decompose", kQ - P::kGamma2, [](Poly& in) {
    BytePoly high;
    DecomposePoly<P>(in, high);
    return high;
  });
  Measure("power2round", kQ, [](Poly& in) {
    for (int i = 0; i < kVectors; ++i) in.Set(i, Power2Round(in.Get(i)).low);
    return &in;
  });
  Measure("norm", kQ, [](const Poly& in) {
    Norm norm;
    for (int i = 0; i < kVectors; ++i) norm.Add(in.Get(i));
    return norm.AtLeast(kQ - kQ / 64);
  });
  // The control stops at the first large coefficient.
  Measure("control", kQ, [](const Poly& in) {
    return std::ranges::any_of(in.coefficients,
                               [](int32_t x) { return x >= kQ - kQ / 64; });
  });
}

void MeasureBytes() {
  Measure("unpack", INT32_MAX, [](const Poly& in) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(&in);
    Poly out;
    for (int column = 0; column < P::kL; ++column) {
      for (int i = 0; i < kVectors; ++i) {
        out.Set(i, Unpack<P::kZBits>(bytes + 40 * column, i));
      }
      __asm__ volatile("" : : "r"(&out) : "memory");
    }
    return out;
  });
  Measure("keccak", INT32_MAX, [](Poly& in) {
    auto* bytes = reinterpret_cast<uint8_t*>(&in);
    SpongeLanes<kKeccakRounds> lanes;
    for (int lane = 0; lane < kLanes; ++lane) {
      lanes.Begin(lane, {bytes + 64 * lane, 1, bytes, 1});
    }
    lanes.Run([](int /*lane*/) { return false; }, [](int /*lane*/) {});
    return bytes;
  });

  Challenge<P::kTau> c;
  SpongeLanes<kKeccakRounds> lanes;
  constexpr uint8_t kSeed[32] = {};
  lanes.Begin(0, c.Begin<sizeof(kSeed)>(kSeed));
  lanes.Run([](int /*lane*/) { return false; },
            [&](int lane) { c.Advance(lanes, lane); });
  Measure("sparse-product", 2 * P::kEta + 1, [&c](const Poly& in) {
    SmallPoly<P::kEta> s;
    s.Fill([&in](int i) { return in.Get(i); });
    return SparseProduct<P>(c, s);
  });
}

// The first half of `in`, as 16-bit coefficients: each second one is zero.
template <class KemPoly>
KemPoly AsKem(const Poly& in) {
  KemPoly out;
  std::memcpy(&out, &in, sizeof(out));
  return out;
}

void MeasureKem() {
  Measure("kem-ntt", kem::kModulus, [](const Poly& in) {
    kem::NttPoly out;
    kem::Ntt(AsKem<kem::Poly>(in), out);
    return out;
  });
  Measure("kem-product-and-inverse-ntt", kem::kModulus, [](const Poly& in) {
    auto product = AsKem<kem::NttPoly>(in);
    kem::Multiplier<1> multiplier;
    multiplier.Set(0, product);
    multiplier.Dot(&product, product);
    kem::Poly out;
    kem::InverseNtt(product, out);
    return out;
  });
  Measure("kem-compress", kem::kModulus, [](const Poly& in) {
    auto poly = AsKem<kem::Poly>(in);
    for (I16& v : poly.vectors) v = kem::Decompress<10>(kem::Compress<10>(v));
    return poly;
  });
  Measure("kem-noise", INT32_MAX, [](const Poly& in) {
    kem::Noise<3, 1, 1> noise;
    std::memcpy(noise.streams, &in, sizeof(noise.streams));
    kem::NttPoly out;
    noise.Transform(0, out);
    return out;
  });
  Measure("kem-compare", INT32_MAX, [](const Poly& in) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(&in);
    return kem::DifferenceMask<sizeof(in) / 2>(bytes, bytes + sizeof(in) / 2);
  });
}

}  // namespace
}  // namespace pqsign::internal::PQSIGN_TARGET

int main() {
  pqsign::internal::PQSIGN_TARGET::MeasureTransforms();
  pqsign::internal::PQSIGN_TARGET::MeasureRounding();
  pqsign::internal::PQSIGN_TARGET::MeasureBytes();
  pqsign::internal::PQSIGN_TARGET::MeasureKem();
}
