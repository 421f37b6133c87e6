// Each kernel against FIPS 203's plain definition, at the ends of its stated
// range. It is compiled once for each back end.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <utility>

#include "core/kem/compare.h"
#include "core/kem/encoding.h"
#include "core/kem/field.h"
#include "core/kem/ntt.h"
#include "core/kem/poly.h"
#include "core/kem/products.h"
#include "core/kem/sampling.h"
#include "gtest/gtest.h"

namespace pqsign::internal::PQSIGN_TARGET::kem {
namespace {

using Plain = std::array<int16_t, kN>;

int Mod(int64_t x) { return (x % kModulus + kModulus) % kModulus; }

// zeta^(2 BitRev7(i) + 1).
int Gamma(int i) {
  int reversed = 0;
  for (int bit = 0; bit < 7; ++bit) reversed = 2 * reversed + (i >> bit & 1);
  int gamma = kRoot;
  for (int n = 0; n < 2 * reversed; ++n) gamma = Mod(gamma * kRoot);
  return gamma;
}

// Equation 4.12: the remainders modulo each X^2 - gamma.
Plain PlainNtt(const Plain& f) {
  Plain out = {};
  for (int i = 0; i < kN; ++i) {
    const int gamma = Gamma(i / 2);
    for (int j = kN - 2 + i % 2; j >= 0; j -= 2) {
      out[i] = Mod(out[i] * gamma + f[j]);
    }
  }
  return out;
}

NttPoly ToNtt(const Plain& plain) {
  NttPoly poly;
  FillInOrder(poly,
              [&](int i) { return std::bit_cast<Poly>(plain).vectors[i]; });
  return poly;
}

Plain FromNtt(const NttPoly& poly) {
  Poly out;
  ReadInOrder(poly, [&](int i, I16 v) { out.vectors[i] = v; });
  return std::bit_cast<Plain>(out);
}

// Checks the bound, and gives the coefficients in [0, q).
Plain Reduced(Plain plain, int bound = INT16_MAX) {
  for (int16_t& x : plain) {
    EXPECT_LE(std::abs(x), bound);
    x = Mod(x);
  }
  return plain;
}

// Coefficients of `low` or `high`. Patterns below 256 are the Walsh functions,
// which between them drive every sum and difference to its largest.
Plain Extreme(unsigned pattern, int low, int high) {
  std::mt19937 random(pattern);
  Plain plain;
  for (unsigned i = 0; i < kN; ++i) {
    const unsigned bits = pattern < kN ? i & pattern : random();
    plain[i] = __builtin_parity(bits) != 0 ? low : high;
  }
  return plain;
}

constexpr unsigned kPatterns = 400;

TEST(KemField, ReducesEveryValue) {
  for (int x = INT16_MIN; x <= INT16_MAX; ++x) {
    ASSERT_LE(std::abs(Reduce(Splat16(x))[1]), ProductBound(INT16_MAX));
    ASSERT_EQ(Canonical(Splat16(x))[1], Mod(x));
  }
}

template <int kBits>
void CheckCompression() {
  SCOPED_TRACE(kBits);
  for (int x = 1 - kCompressBound; x < kCompressBound; ++x) {
    const int rounded = ((Mod(x) << (kBits + 1)) + kModulus) / (2 * kModulus);
    ASSERT_EQ(Compress<kBits>(Splat16(x))[1], rounded % (1 << kBits)) << x;
  }
  for (int y = 0; y < 1 << kBits; ++y) {
    ASSERT_EQ(Decompress<kBits>(Splat16(y))[1],
              (2 * y * kModulus + (1 << kBits)) >> (kBits + 1));
  }
}

TEST(KemField, CompressesEveryRepresentative) {
  CheckCompression<1>();
  CheckCompression<4>();
  CheckCompression<5>();
  CheckCompression<10>();
  CheckCompression<11>();
}

TEST(KemNtt, ForwardAtItsBound) {
  for (unsigned pattern = 0; pattern < kPatterns; ++pattern) {
    const Plain in = Extreme(pattern, 1 - kModulus, kModulus);
    NttPoly out;
    Ntt(std::bit_cast<Poly>(in), out);
    ASSERT_EQ(Reduced(FromNtt(out), kNttBound), PlainNtt(in)) << pattern;
  }
}

TEST(KemNtt, InverseAtItsBound) {
  for (unsigned pattern = 0; pattern < kPatterns; ++pattern) {
    const Plain in =
        Extreme(pattern, -kInverseNttInputBound, kInverseNttInputBound);
    Poly out;
    InverseNtt(ToNtt(in), out);
    ASSERT_EQ(PlainNtt(Reduced(std::bit_cast<Plain>(out), kInverseNttBound)),
              Reduced(in))
        << pattern;
  }
}

TEST(KemProducts, AtTheirBounds) {
  constexpr int kK = 4;
  for (unsigned pattern = 0; pattern < kPatterns; ++pattern) {
    Multiplier<kK> multiplier;
    NttPoly row[kK];
    Plain expected = {};
    for (int j = 0; j < kK; ++j) {
      const Plain a = Extreme(pattern * (j + 1) / 2, 0, (1 << kKeyBits) - 1);
      const Plain b = Extreme(pattern, -kNttBound, kNttBound - pattern);
      row[j] = ToNtt(a);
      multiplier.Set(j, ToNtt(b));
      for (int i = 0; i < kN; i += 2) {  // Algorithm 12.
        expected[i] = Mod(expected[i] + a[i] * b[i] +
                          Mod(a[i + 1] * b[i + 1]) * Gamma(i / 2));
        expected[i + 1] =
            Mod(expected[i + 1] + a[i] * b[i + 1] + a[i + 1] * b[i]);
      }
    }
    NttPoly out;
    multiplier.Dot(row, out);
    ASSERT_EQ(Reduced(FromNtt(out), Multiplier<kK>::kBound), expected);
  }
}

int Bit(const uint8_t* bytes, int i) { return bytes[i / 8] >> i % 8 & 1; }

template <int kBits>
void CheckEncoding() {
  SCOPED_TRACE(kBits);
  std::mt19937 random(kBits);
  Plain plain;
  for (int16_t& x : plain) x = random() % (1 << kBits);
  const Poly poly = std::bit_cast<Poly>(plain);
  uint8_t bytes[PackedSize(kBits) + kVectorSize] = {};
  for (int i = 0; i < kVectors; ++i) Encode<kBits>(poly.vectors[i], bytes, i);
  for (int i = 0; i < kN * kBits; ++i) {
    ASSERT_EQ(Bit(bytes, i), plain[i / kBits] >> i % kBits & 1);
  }
  Poly decoded;
  for (int i = 0; i < kVectors; ++i) {
    decoded.vectors[i] = Decode<kBits>(bytes, i);
  }
  EXPECT_EQ(std::bit_cast<Plain>(decoded), plain);
}

TEST(KemEncoding, EveryWidth) {
  []<int... kBits>(std::integer_sequence<int, kBits...>) {
    (CheckEncoding<kBits>(), ...);
  }(std::integer_sequence<int, 1, 4, 5, 6, 10, 11, 12>());
}

template <int kEta>
void CheckNoise() {
  Noise<kEta, 1, 1> noise;
  std::mt19937 random(kEta);
  for (uint8_t& byte : noise.streams[0]) byte = random();
  for (int i = 0; i < kN; ++i) {
    int expected = 0;  // Algorithm 8.
    for (int j = 2 * i * kEta; j < (2 * i + 1) * kEta; ++j) {
      expected += Bit(noise.streams[0], j) - Bit(noise.streams[0], j + kEta);
    }
    const I16 v = noise.template Get<kEta>(0, i / kLanesOf<I16>);
    ASSERT_EQ(v[i % kLanesOf<I16>], expected);
  }
}

TEST(KemSampling, CentredBinomial) {
  CheckNoise<2>();
  CheckNoise<3>();
}

TEST(KemCompare, SeesEveryBit) {
  const uint8_t zeros[96] = {};
  EXPECT_EQ(DifferenceMask<sizeof(zeros)>(zeros, zeros), 0);
  for (size_t bit = 0; bit < 8 * sizeof(zeros); ++bit) {
    uint8_t other[sizeof(zeros)] = {};
    other[bit / 8] = 1 << bit % 8;
    EXPECT_EQ(DifferenceMask<sizeof(zeros)>(zeros, other), UINT64_MAX);
  }
}

}  // namespace
}  // namespace pqsign::internal::PQSIGN_TARGET::kem
