// The discrete Gaussian, and the rejection step that goes with it. Both are
// built from fair integer draws alone: no probability is ever rounded, and
// every machine gives the same bytes. Their running time depends on what they
// return.

#ifndef PQSIGN_CORE_EXPERIMENTAL_GAUSSIAN_H_
#define PQSIGN_CORE_EXPERIMENTAL_GAUSSIAN_H_

#include <cstdint>

#include "core/experimental/symmetric.h"

namespace pqsign::internal::experimental {

// True with probability exactly min(1, exp(-n / d)), for d > 0.
inline bool BernoulliExp(Sam& sam, int64_t n, int64_t d) {
  // Von Neumann's method, for x = part / d at most 1. Trial j succeeds with
  // probability x / j, so the first j all do with x^j / j!, and the first
  // failure is odd with 1 - x + x^2 / 2! - ... = exp(-x).
  const auto at_most_one = [&](int64_t part) {
    int64_t j = 1;
    while (sam.Below(d * j) < part) ++j;
    return j % 2 == 1;
  };
  for (; n > d; n -= d) {
    if (!at_most_one(d)) return false;
  }
  return at_most_one(n);
}

// In standard deviations. The mass beyond it is below 2^-700.
inline constexpr int64_t kTailCut = 32;

// Draws x with probability proportional to exp(-x^2 / (2 sigma^2)).
inline int32_t SampleGaussian(Sam& sam, int64_t sigma) {
  for (;;) {
    // Propose x in [k sigma, (k + 1) sigma) with weight exp(-k).
    int64_t k = 0;
    while (k < kTailCut && BernoulliExp(sam, 1, 1)) ++k;
    if (k == kTailCut) continue;
    const int64_t x = k * sigma + sam.Below(sigma);

    // Keep it with probability exp(k - 1/2 - x^2 / (2 sigma^2)). That is at
    // most 1, since x^2 / sigma^2 >= k^2 >= 2k - 1.
    const int64_t variance = sigma * sigma;
    if (!BernoulliExp(sam, x * x - (2 * k - 1) * variance, 2 * variance)) {
      continue;
    }

    if (sam.Below(2) == 0) return static_cast<int32_t>(x);
    if (x != 0) return static_cast<int32_t>(-x);  // Zero must not count twice.
  }
}

// Algorithm 14, lines 9 and 10: true with probability
// (1 / M) exp((-2 <z, cs> + |cs|^2) / (2 sigma^2)).
//
// M moves into the exponent as 2 sigma^2 ln M, which must be an integer. That
// makes M 3 to nine digits. Lemma B.1 holds for any M that is large enough.
inline bool KeepResponse(Sam& sam, int64_t z_dot_cs, int64_t cs_squared,
                         int64_t sigma) {
  constexpr int64_t kBillion = 1'000'000'000;
  constexpr int64_t kLn3Billionths = 1'098'612'289;
  const int64_t d = 2 * sigma * sigma;
  return BernoulliExp(
      sam, d * kLn3Billionths / kBillion + 2 * z_dot_cs - cs_squared, d);
}

}  // namespace pqsign::internal::experimental

#endif  // PQSIGN_CORE_EXPERIMENTAL_GAUSSIAN_H_
