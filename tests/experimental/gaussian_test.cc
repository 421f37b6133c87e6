// The distributions of Dilithium-G's samplers. Seeds are fixed, and each bound
// is five standard deviations wide.

#include "core/experimental/gaussian.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>

#include "core/experimental/symmetric.h"
#include "gtest/gtest.h"

namespace pqsign::internal::experimental {
namespace {

constexpr int kDraws = 200'000;

template <class Draw>
void ExpectProbability(double p, Draw draw) {
  int count = 0;
  for (int i = 0; i < kDraws; ++i) count += draw() ? 1 : 0;
  EXPECT_NEAR(count, kDraws * p, 5 * std::sqrt(kDraws * p * (1 - p)));
}

TEST(BernoulliExp, HasTheProbabilityOfItsExponential) {
  Sam sam(Use::kMask, Seed{1});
  for (const int64_t d : {7, 768'320'000}) {
    for (const double x : {-2.0, 0.0, 0.15, 0.5, 1.0, 1.15, 2.0, 6.5}) {
      const auto n = static_cast<int64_t>(x * d);
      SCOPED_TRACE(testing::Message() << n << " / " << d);
      ExpectProbability(std::min(1.0, std::exp(-1.0 * n / d)),
                        [&] { return BernoulliExp(sam, n, d); });
    }
  }
}

TEST(KeepResponse, FollowsAlgorithm14) {
  constexpr int64_t kSigma = 17900;
  constexpr int64_t kCsSquared = 50'000'000;
  Sam sam(Use::kMask, Seed{2});
  for (const int64_t z_dot_cs : {-900'000'000, -200'000'000, 0, 200'000'000}) {
    const double p =
        std::exp((-2.0 * z_dot_cs + kCsSquared) / (2 * kSigma * kSigma)) / 3;
    ExpectProbability(std::min(1.0, p), [&] {
      return KeepResponse(sam, z_dot_cs, kCsSquared, kSigma);
    });
  }
}

class GaussianTest : public testing::TestWithParam<int> {};

// Pearson's test. At small sigma each integer has its own bin, which would show
// a zero that counts twice. The outermost bins take the tails.
TEST_P(GaussianTest, FitsTheDiscreteGaussian) {
  const int sigma = GetParam();
  const auto bin = [sigma](int x) {
    return std::clamp(x, -7 * sigma / 2, 7 * sigma / 2) / (sigma / 16 + 1);
  };
  std::map<int, double> weights;
  double total = 0;
  for (int x = -12 * sigma; x <= 12 * sigma; ++x) {
    const double weight = std::exp(-0.5 * x * x / sigma / sigma);
    weights[bin(x)] += weight;
    total += weight;
  }

  Sam sam(Use::kMask, Seed{3}, sigma);
  std::map<int, int> counts;
  double squares = 0;
  for (int i = 0; i < kDraws; ++i) {
    const int x = SampleGaussian(sam, sigma);
    ++counts[bin(x)];
    squares += 1.0 * x * x / sigma / sigma;
  }

  double chi_squared = 0;
  for (const auto& [index, weight] : weights) {
    const double expected = kDraws * weight / total;
    chi_squared += std::pow(counts[index] - expected, 2) / expected;
  }
  const double freedom = weights.size() - 1;
  EXPECT_LT(chi_squared, freedom + 5 * std::sqrt(2 * freedom));
  EXPECT_NEAR(squares / kDraws, 1, 5 * std::sqrt(2.0 / kDraws));
}

INSTANTIATE_TEST_SUITE_P(, GaussianTest,
                         testing::Values(1, 3, 12400, 17900, 19200, 19600));

}  // namespace
}  // namespace pqsign::internal::experimental
