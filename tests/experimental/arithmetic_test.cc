// The paper's lemmas on rounding, and the singular-value test.

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <numbers>
#include <random>

#include "core/experimental/parameters.h"
#include "core/experimental/ring.h"
#include "core/experimental/rounding.h"
#include "core/experimental/singular_value.h"
#include "core/internal/parameters.h"
#include "gtest/gtest.h"

namespace pqsign::internal::experimental {
namespace {

TEST(Rounding, Lemmas3Point1To3HoldOverTheWholeField) {
  using R = Rounding<Weak::kAlpha>;
  for (int32_t r = 0; r < kQ; ++r) {
    for (const int32_t z : {-Weak::kGamma2, Weak::kGamma2}) {
      ASSERT_EQ(R::UseHint(R::MakeHint(z, r), r), R::HighBits(r + z)) << r;
    }
    ASSERT_LE(std::abs(CentredMod(r - R::UseHint(1, r) * Weak::kAlpha, kQ)),
              Weak::kAlpha + 1);
    ASSERT_NE(R::UseHint(0, r), R::UseHint(1, r));
  }
}

TEST(Rounding, LemmaA1HoldsOverTheWholeField) {
  using R = Rounding<GWeak::kAlpha>;
  std::mt19937_64 random(1);
  for (int32_t r = 0; r < kQ; ++r) {
    const auto z = static_cast<int32_t>(random() % kQ) - kQ / 2;
    ASSERT_EQ(R::UseGHint(R::MakeGHint(z, r), r), R::HighBits(r + z)) << r;
    ASSERT_EQ(Mod(R::HighBits(r) * GWeak::kAlpha + R::LowBits(r), kQ), r);
  }
}

TEST(SingularValue, CosinesAreCorrectlyRounded) {
  for (int j = 0; j < 2 * kN; ++j) {
    const double cosine = std::cos(std::numbers::pi * j / kN);
    EXPECT_EQ(kCosines[j], std::lround(std::ldexp(cosine, kCosineBits))) << j;
  }
}

// The square root of the largest eigenvalue of rot(s)^T rot(s), by powers of
// that matrix. It knows nothing of roots of unity.
template <int kRows>
double LargestSingularValue(const Vector<kRows>& s) {
  const auto rot = [&s](int i, int j) {
    return (i % kN < j ? -1 : 1) * s[i / kN * kN + (i + kN - j) % kN];
  };
  std::array<double, kN> x = {1};
  double eigenvalue = 0;
  for (int step = 0; step < 200; ++step) {
    std::array<double, kN> next = {};
    for (int i = 0; i < kRows * kN; ++i) {
      double image = 0;
      for (int j = 0; j < kN; ++j) image += rot(i, j) * x[j];
      for (int j = 0; j < kN; ++j) next[j] += rot(i, j) * image;
    }
    double squares = 0;
    for (const double value : next) squares += value * value;
    eigenvalue = std::sqrt(squares);
    for (int j = 0; j < kN; ++j) x[j] = next[j] / eigenvalue;
  }
  return std::sqrt(eigenvalue);
}

template <int kRows>
void ExpectThresholdAt(const Vector<kRows>& s) {
  const auto below = static_cast<int>(LargestSingularValue(s));
  EXPECT_TRUE(SingularValueExceeds(s, below));
  EXPECT_FALSE(SingularValueExceeds(s, below + 1));
}

TEST(SingularValue, IsThatOfTheMatrix) {
  std::mt19937_64 random(2);
  for (int i = 0; i < 3; ++i) {
    ExpectThresholdAt(Vector<4>::Generate(
        [&] { return static_cast<int32_t>(random() % 15) - 7; }));
  }
  ExpectThresholdAt(Vector<10>::Generate([] { return 7; }));  // The largest.
}

}  // namespace
}  // namespace pqsign::internal::experimental
