// Comparing and choosing secret bytes, without a branch.

#ifndef PQSIGN_CORE_KEM_COMPARE_H_
#define PQSIGN_CORE_KEM_COMPARE_H_

#include <cstddef>
#include <cstdint>

#include "core/kem/field.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET::kem {

// All ones if the kSize bytes at a and b differ, and otherwise zero.
template <size_t kSize>
uint64_t DifferenceMask(const uint8_t* a, const uint8_t* b) {
  using Unit = uint64_t __attribute__((vector_size(16)));
  static_assert(kSize % sizeof(Unit) == 0);
  Unit difference = {};
  for (size_t i = 0; i < kSize; i += sizeof(Unit)) {
    difference |= Load<Unit>(a + i) ^ Load<Unit>(b + i);
  }
  const uint64_t any = difference[0] | difference[1];
  // The compiler cannot see the shift, so it cannot tell that the mask has only
  // two values, and turn its uses into branches.
  static constexpr int kSignBit = 63;
  return static_cast<int64_t>(any | -any) >> Opaque(kSignBit);
}

// Replaces the 32 bytes at `to` with those at `from`, if `mask` is all ones.
inline void ReplaceIf(uint64_t mask, const uint8_t* from, uint8_t* to) {
  for (size_t i = 0; i < kUnitSize; i += sizeof(mask)) {
    const auto kept = Load<uint64_t>(to + i);
    Store(kept ^ (mask & (kept ^ Load<uint64_t>(from + i))), to + i);
  }
}

}  // namespace pqsign::internal::PQSIGN_TARGET::kem

#endif  // PQSIGN_CORE_KEM_COMPARE_H_
