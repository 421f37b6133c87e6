// High and low bits, and hints: FIPS 204, section 7.4. Nothing here divides.

#ifndef PQSIGN_CORE_KERNELS_ROUNDING_H_
#define PQSIGN_CORE_KERNELS_ROUNDING_H_

#include <bit>
#include <cstdint>

#include "core/internal/parameters.h"
#include "core/kernels/field.h"
#include "core/kernels/poly.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET {

struct Split {
  I32 high;
  I32 low;
};

// Algorithm 35, for r in [-q, q).
PQSIGN_INLINE Split Power2Round(I32 r) {
  r = r < 0 ? r + kQ : r;
  const I32 high = (r + (1 << (kD - 1)) - 1) >> kD;
  return {high, r - (high << kD)};
}

// Algorithm 36, for r in [-q - gamma2, q - gamma2).
template <class P>
PQSIGN_INLINE Split Decompose(I32 r) {
  // The divisor 2 gamma2 is kOdd * 2^kShift. Multiplying by kReciprocal / 2^24
  // divides by kOdd exactly, since its error adds up to less than 1 / kOdd.
  constexpr int kShift = std::countr_zero(2U * P::kGamma2);
  constexpr int32_t kOdd = 2 * P::kGamma2 >> kShift;
  constexpr int32_t kReciprocal = (1 << 24) / kOdd + 1;
  static_assert((kQ >> kShift) * (kReciprocal * kOdd - (1 << 24)) < 1 << 24);
  static_assert(int64_t{kQ >> kShift} * kReciprocal <= INT32_MAX);

  // With r in [-gamma2, q - gamma2), the standard's special case is simply the
  // negative r, whose high part is 0 and whose low part is r.
  r = r < -P::kGamma2 ? r + kQ : r;
  const I32 dividend = Max(r + (P::kGamma2 - 1), I32{});
  const I32 high = Times<kReciprocal>(dividend >> kShift) >> 24;
  return {high, r - Times<2 * P::kGamma2>(high)};
}

// Replaces w by its low part, and writes its high part to w1.
template <class P>
void DecomposePoly(Poly& w, BytePoly& w1) {
  w1.Fill([&w](int i) {
    const Split split = Decompose<P>(w.Get(i));
    w.Set(i, split.low);
    return split.high;
  });
}

// Algorithm 39, from the parts of w: with `low` = w0 - c s2 + c t0, the lanes
// in which w1 * 2 gamma2 + low has another high part than w1. Takes
// |low| < 2 gamma2.
template <class P>
PQSIGN_INLINE LaneMask MakeHint(I32 low, I32 w1) {
  // A low part is in (-gamma2, gamma2], or also -gamma2 when w1 is 0.
  const I32 least = w1 == 0 ? Splat(-P::kGamma2) : Splat(1 - P::kGamma2);
  return LessThan(low, least) | LessThan(Splat(P::kGamma2), low);
}

// Algorithm 40 with h = 1, from the parts of r. For public values.
template <class P>
PQSIGN_INLINE uint8_t UseHint(uint8_t high, int32_t low) {
  const int moved = high + (low > 0 ? 1 : P::kW1Count - 1);
  return static_cast<uint8_t>(moved < P::kW1Count ? moved
                                                  : moved - P::kW1Count);
}

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_ROUNDING_H_
