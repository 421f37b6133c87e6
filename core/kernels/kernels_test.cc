// Each kernel against the plain reference, at the ends of its stated range.
// It is compiled once for each back end.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/bytes.h"
#include "core/internal/parameters.h"
#include "core/kernels/challenge.h"
#include "core/kernels/field.h"
#include "core/kernels/ntt.h"
#include "core/kernels/packing.h"
#include "core/kernels/poly.h"
#include "core/kernels/products.h"
#include "core/kernels/rounding.h"
#include "core/kernels/sampling.h"
#include "core/kernels/small_poly.h"
#include "core/kernels/sponge_lanes.h"
#include "core/shake.h"
#include "core/testing/reference_math.h"
#include "core/testing/support.h"
#include "gtest/gtest.h"
#include "tests/conformance/vectors.h"

namespace pqsign::internal::PQSIGN_TARGET {
namespace {

using reference::CentredMod;
using reference::Mod;
using reference::Ring;
using reference::Tabulate;

Poly ToPoly(const Ring& ring) {
  Poly poly;
  std::ranges::copy(ring, poly.coefficients);
  return poly;
}

Ring ToRing(const Poly& poly) {
  return Tabulate([&](size_t i) { return poly.coefficients[i]; });
}

template <class Transformed>
Transformed InNttOrder(const Ring& ring) {
  const Poly poly = ToPoly(ring);
  Transformed out;
  for (int i = 0; i < kVectors; ++i) out.vectors[i] = poly.Get(i);
  for (int i = 0; i < kVectors; i += 2) {
    ToNttOrder(out.vectors[i], out.vectors[i + 1]);
  }
  return out;
}

// Constant, alternating at each period, and random signs: all of magnitude
// `top`. Then random values up to it.
std::vector<Ring> Extremes(int64_t top) {
  std::vector<Ring> rings;
  std::mt19937_64 random(top);
  for (const int64_t value : {top, -top}) {
    for (int bit = 0; bit <= 8; ++bit) {
      rings.push_back(Tabulate(
          [&](size_t i) { return (i >> bit & 1) != 0 ? -value : value; }));
    }
  }
  for (int i = 0; i < 20; ++i) {
    rings.push_back(
        Tabulate([&](size_t) { return random() % 2 == 0 ? top : -top; }));
    rings.push_back(Tabulate([&](size_t) {
      return static_cast<int64_t>(random() % (2 * top + 1)) - top;
    }));
  }
  return rings;
}

// ring * factor, as InverseNtt represents it.
Ring Centred(const Ring& ring, int64_t factor = 1) {
  return Tabulate([&](size_t i) { return CentredMod(ring[i] * factor); });
}

TEST(Field, MultiplyTakesAnyInput) {
  constexpr Factor kFactors[] = {MakeFactor(0),      MakeFactor(1),
                                 MakeFactor(kQ / 2), MakeFactor(kQ / 2 + 1),
                                 MakeFactor(kQ - 1), MakeFactor(4808194)};
  std::vector<Ring> inputs = Extremes(INT32_MAX);
  inputs.front()[0] = INT32_MIN;
  for (const Factor& factor : kFactors) {
    for (const Ring& ring : inputs) {
      const Poly poly = ToPoly(ring);
      for (int i = 0; i < kN; ++i) {
        const int64_t product =
            Multiply(poly.Get(i / kWidth), Broadcast(factor))[i % kWidth];
        ASSERT_EQ(Mod(product), Mod(ring[i] * factor.value));
        ASSERT_TRUE(-kQ < 4 * product && 4 * product < 5 * kQ) << product;
      }
    }
  }
}

TEST(Ntt, ForwardKeepsItsBound) {
  for (const Ring& ring : Extremes(kQ - 1)) {
    NttPoly actual;
    Ntt(ToPoly(ring), actual);
    const auto expected = InNttOrder<NttPoly>(reference::Ntt(ring));
    for (int i = 0; i < kN; ++i) {
      const int32_t value = actual.vectors[i / kWidth][i % kWidth];
      ASSERT_EQ(Mod(value), expected.vectors[i / kWidth][i % kWidth]);
      ASSERT_LT(std::abs(value), kQ + kNttGrowth);
    }
  }
}

TEST(Ntt, InverseDoesNotOverflow) {
  for (const Ring& ring : Extremes(kQ - 1)) {
    Poly actual;
    InverseNtt(InNttOrder<NttProduct>(ring), actual);
    ASSERT_EQ(ToRing(actual),
              Centred(reference::InverseNtt(ring), Mod(int64_t{1} << 32)));
  }
}

TEST(Products, TheLongestRowDoesNotOverflow) {
  MatrixRow<7> row;
  for (auto& vectors : row.vectors) std::ranges::fill(vectors, Splat(kQ - 1));
  constexpr int64_t kTop = kQ + kNttGrowth;
  const auto top = InNttOrder<NttPoly>(Tabulate([](size_t) { return kTop; }));
  for (const Ring& ring : Extremes(kTop)) {
    NttPoly column[7];
    std::ranges::fill(column, InNttOrder<NttPoly>(ring));
    const Ring plain = reference::InverseNtt(ring);
    Poly actual;
    MultiplyRow(row, column, actual);
    ASSERT_EQ(ToRing(actual), Centred(plain, -7));
    MultiplyRowAndAdd(row, column, column[0], top, actual);
    ASSERT_EQ(ToRing(actual), Centred(plain, kTop - 7));
    MultiplyPolys(column[0], top, actual);
    ASSERT_EQ(ToRing(actual), Centred(plain, kTop));
  }
}

// Checks split(r) against expected(r) for every r in [begin, end).
template <class Actual, class Expected>
void ExpectSplits(int32_t begin, int32_t end, Actual split, Expected expected) {
  for (int32_t first = begin; first < end; first += kWidth) {
    I32 r;
    for (int i = 0; i < kWidth; ++i) r[i] = std::min(first + i, end - 1);
    const Split parts = split(r);
    for (int i = 0; i < kWidth; ++i) {
      const auto [high, low] = expected(r[i]);
      if (parts.high[i] != high || parts.low[i] != low) FAIL() << r[i];
    }
  }
}

TEST(Rounding, Power2RoundOverItsWholeRange) {
  ExpectSplits(
      -kQ, kQ, [](I32 r) { return Power2Round(r); }, reference::Power2Round);
}

template <class P>
void CheckDecomposeAndHints() {
  const auto decompose = [](int64_t r) {
    return reference::Decompose(r, P::kGamma2);
  };
  ExpectSplits(
      -kQ - P::kGamma2, kQ - P::kGamma2, [](I32 r) { return Decompose<P>(r); },
      decompose);
  for (int32_t r = 0; r < kQ; ++r) {
    const auto [high, low] = decompose(r);
    if (UseHint<P>(high, low) != reference::UseHint(r, P::kGamma2)) FAIL() << r;
  }
  for (const int32_t w1 : {0, 1, P::kW1Count - 1}) {
    for (int32_t low = 1 - 2 * P::kGamma2; low < 2 * P::kGamma2; ++low) {
      const bool moves = decompose(w1 * 2 * P::kGamma2 + low).first != w1;
      const LaneMask expected = moves ? (1U << kWidth) - 1 : 0;
      if (MakeHint<P>(Splat(low), Splat(w1)) != expected) {
        FAIL() << w1 << ", " << low;
      }
    }
  }
}

TEST(Rounding, DecomposeAndHintsOverTheWholeField) {
  CheckDecomposeAndHints<Level2>();
  CheckDecomposeAndHints<Level3>();
}

template <class P>
void AppendDecomposition(std::string& text, I32 r) {
  const auto [high, low] = Decompose<P>(r);
  absl::StrAppend(&text, high[0], "\n", UseHint<P>(high[0], low[0]), "\n",
                  low[0], "\n", Abs(low)[0], "\n");
}

TEST(Rounding, MatchesTheCctvHash) {
  PQSIGN_SKIP_WITHOUT_VECTORS();
  Shake sink = Shake::Shake128();
  std::string text;
  for (int32_t value = 0; value < kQ; ++value) {
    const I32 r = Centre(Splat(value));
    const auto [high, low] = Power2Round(r);
    text.clear();
    absl::StrAppend(&text, r[0], "\n", Abs(r)[0], "\n", high[0], "\n",
                    Mod(low[0]), "\n");
    AppendDecomposition<Level2>(text, r);
    AppendDecomposition<Level3>(text, r);
    sink.Absorb(AsBytes(text));
  }
  std::array<uint8_t, 32> hash;
  sink.Squeeze(hash);
  EXPECT_EQ(absl::BytesToHexString(AsText(hash)),
            ReadVectors("cctv/ML-DSA-accumulated.json")
                .value("field_operations", ""));
}

TEST(Norm, SeesEveryLane) {
  for (int lane = 0; lane < kWidth; ++lane) {
    for (const int32_t value : {1000, -1000}) {
      I32 v = {};
      v[lane] = value;
      Norm norm;
      norm.Add(v);
      norm.Add(Splat(3));
      EXPECT_TRUE(norm.AtLeast(1000));
      EXPECT_FALSE(norm.AtLeast(1001));
    }
  }
}

template <int kBits>
void CheckPacking() {
  SCOPED_TRACE(kBits);
  constexpr size_t kSize = PackedSize(kBits);
  constexpr int64_t kTop = (1 << kBits) - 1;
  for (Ring ring : Extremes(kTop)) {
    for (int64_t& x : ring) x = std::max<int64_t>(x, 0);
    const std::string expected = reference::PackFields(ring, kBits);
    std::string bytes = expected + std::string(2 * kVectorSize, '\xFF');
    Poly poly;
    for (int i = 0; i < kVectors; ++i) {
      poly.Set(i, Unpack<kBits>(AsBytes(bytes).data(), i));
    }
    ASSERT_EQ(ToRing(poly), ring);
    if constexpr (kBits % 2 == 0) {
      std::ranges::fill(bytes, '\xFF');
      uint8_t* const out = AsMutableBytes(bytes).data();
      if constexpr (kBits < 8) {
        BytePoly narrow;
        narrow.Fill([&](int i) { return poly.Get(i); });
        PackBytes<kBits>(narrow, out);
      } else {
        for (int i = 0; i < kVectors; ++i) Pack<kBits>(poly.Get(i), out, i);
      }
      ASSERT_EQ(bytes.substr(0, kSize), expected);
      ASSERT_EQ(bytes.find_first_not_of('\xFF', kSize + kPackingSlack<kBits>),
                std::string::npos);
    }
  }
}

TEST(Packing, EveryWidth) {
  CheckPacking<3>();
  CheckPacking<4>();
  CheckPacking<6>();
  CheckPacking<10>();
  CheckPacking<13>();
  CheckPacking<18>();
  CheckPacking<20>();
  CheckPacking<24>();
}

// Stands in for the lanes, to give a sampler bytes that no seed is known for.
class ScriptedLane {
 public:
  explicit ScriptedLane(std::string bytes) : bytes_(std::move(bytes)) {}

  void Continue(int /*lane*/, const Stream& stream) {
    const size_t size = stream.output_blocks * stream.rate;
    ASSERT_LE(used_ + size, bytes_.size());
    std::memcpy(stream.output, &bytes_[used_], size);
    used_ += size;
  }

  template <class Sampler>
  void Feed(Sampler& sampler, const Stream& first) {
    Continue(0, first);
    while (!sampler.Advance(*this, 0)) {
    }
  }

 private:
  std::string bytes_;
  size_t used_ = 0;
};

constexpr uint8_t kAnySeed[64] = {};

TEST(Sampling, GoesOnPastTheFirstBlocks) {
  // Around the bound: q - 1 is kept and q is not, whatever the top bit.
  const Ring fields = Tabulate([](size_t i) {
    return (i % 3 == 0 ? kQ - 1 - i : kQ + i % 2) + (i % 5 == 0 ? 1 << 23 : 0);
  });
  const std::string bytes = reference::PackFields(fields, 24);
  RejectionSampler<UniformRule> sampler;
  ScriptedLane(bytes + bytes + bytes + bytes)
      .Feed(sampler, sampler.Begin(kAnySeed, 0));
  for (int i = 0; i < kN; ++i) {
    ASSERT_EQ(sampler.Get(i / kWidth)[i % kWidth], kQ - 1 - i % 86 * 3) << i;
  }
}

// A challenge whose terms all have one sign, after `rejected` refused bytes.
template <class P>
Challenge<P::kTau> OneSignedChallenge(char signs, size_t rejected) {
  std::string bytes = std::string(8, signs) + std::string(rejected, '\xFF');
  for (int i = 0; i < P::kTau; ++i) bytes += static_cast<char>(i % 40 * 3);
  Challenge<P::kTau> c;
  ScriptedLane(bytes + std::string(kShake256Rate, '\0'))
      .Feed(c, c.template Begin<32>(kAnySeed));
  return c;
}

template <class P>
void CheckSparseProducts() {
  Ring c_ring = {};
  for (int i = 0; i < P::kTau; ++i) {
    c_ring[kN - P::kTau + i] = c_ring[i % 40 * 3];
    c_ring[i % 40 * 3] = 1;
  }
  int64_t largest = 0;
  for (const int sign : {1, -1}) {
    const auto c = OneSignedChallenge<P>(sign == 1 ? 0 : -1, 200 + sign);
    for (const Ring& ring : Extremes(P::kEta)) {
      SmallPoly<P::kEta> s;
      const Poly poly = ToPoly(ring);
      s.Fill([&poly](int i) { return P::kEta - poly.Get(i); });
      const SparseProduct<P> product(c, s);
      for (int i = 0; i < kN; ++i) {
        int64_t sum = 0;
        for (int j = 0; j < kN; ++j) {
          sum += sign * c_ring[j] * (j <= i ? ring[i - j] : -ring[kN + i - j]);
        }
        ASSERT_EQ(product.Get(i / kWidth)[i % kWidth], sum);
        largest = std::max(largest, sum);
      }
    }
  }
  EXPECT_EQ(largest, P::kBeta);
}

TEST(SparseProduct, IsExactUpToBeta) {
  CheckSparseProducts<Level2>();
  CheckSparseProducts<Level3>();
  CheckSparseProducts<Level5>();
}

TEST(SpongeLanes, StreamsOfAnyLengthAndRateShareThem) {
  std::mt19937_64 random(1);
  for (size_t count = 1; count <= 3 * kLanes; ++count) {
    std::vector<std::string> buffers;
    std::vector<std::string> expected;
    std::vector<Stream> streams;
    buffers.reserve(count);
    for (size_t i = 0; i < count; ++i) {
      const size_t rate = random() % 2 == 0 ? kShake128Rate : kShake256Rate;
      const size_t size = random() % 700;
      const size_t blocks = 1 + random() % 5;
      std::string& buffer = buffers.emplace_back(RandomBytes(random, 1000));
      expected.push_back(
          reference::Sponge(rate, 24, buffer.substr(0, size), blocks * rate));
      uint8_t* const bytes = AsMutableBytes(buffer).data();
      (rate == kShake128Rate ? Pad<kShake128Rate> : Pad<>)(bytes, size);
      streams.push_back({bytes, PaddedBlocks(size, rate), bytes, blocks, rate});
    }
    SpongeLanes<24> lanes;
    size_t started = 0;
    size_t finished = 0;
    lanes.Run(
        [&](int lane) {
          if (started == count) return false;
          lanes.Begin(lane, streams[started++]);
          return true;
        },
        [&](int /*lane*/) { ++finished; });
    ASSERT_EQ(finished, count);
    for (size_t i = 0; i < count; ++i) {
      ASSERT_TRUE(buffers[i].starts_with(expected[i])) << count << ", " << i;
    }
  }
}

}  // namespace
}  // namespace pqsign::internal::PQSIGN_TARGET
