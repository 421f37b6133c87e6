// High and low bits, and hints, of one coefficient: section 3 and Appendix A.
// Each takes any representative modulo q.

#ifndef PQSIGN_CORE_EXPERIMENTAL_ROUNDING_H_
#define PQSIGN_CORE_EXPERIMENTAL_ROUNDING_H_

#include <cstdint>

#include "core/experimental/ring.h"
#include "core/internal/parameters.h"

namespace pqsign::internal::experimental {

// Algorithm 2.
template <int kD>
constexpr int32_t Power2Round(int32_t r) {
  r = Mod(r, kQ);
  return (r - CentredMod(r, 1 << kD)) >> kD;
}

template <int32_t kAlpha>
struct Rounding {
  static_assert(kAlpha % 2 == 0 && kQ % kAlpha == 1);
  static constexpr int32_t kM = (kQ - 1) / kAlpha;

  struct Parts {
    int32_t r1;
    int32_t r0;
  };

  // Algorithm 3.
  static constexpr Parts Decompose(int32_t r) {
    r = Mod(r, kQ);
    const int32_t r0 = CentredMod(r, kAlpha);
    if (r - r0 == kQ - 1) return {0, r0 - 1};
    return {(r - r0) / kAlpha, r0};
  }

  // Algorithms 4 and 5.
  static constexpr int32_t HighBits(int32_t r) { return Decompose(r).r1; }
  static constexpr int32_t LowBits(int32_t r) { return Decompose(r).r0; }

  // Algorithm 6.
  static constexpr int32_t MakeHint(int32_t z, int32_t r) {
    return HighBits(r) == HighBits(r + z) ? 0 : 1;
  }

  // Algorithm 7.
  static constexpr int32_t UseHint(int32_t y, int32_t r) {
    const auto [r1, r0] = Decompose(r);
    return Mod(r0 > 0 ? r1 + y : r1 - y, kM);
  }

  // Algorithm 11.
  static constexpr int32_t MakeGHint(int32_t z, int32_t r) {
    return CentredMod(HighBits(r + z) - HighBits(r), kM);
  }

  // Algorithm 12.
  static constexpr int32_t UseGHint(int32_t y, int32_t r) {
    return Mod(HighBits(r) + y, kM);
  }
};

}  // namespace pqsign::internal::experimental

#endif  // PQSIGN_CORE_EXPERIMENTAL_ROUNDING_H_
