// The encoding of the hint h: FIPS 204, Algorithms 20 and 21. It is public.

#ifndef PQSIGN_CORE_KERNELS_HINT_H_
#define PQSIGN_CORE_KERNELS_HINT_H_

#include <bit>
#include <cstdint>
#include <span>

#include "core/bytes.h"
#include "core/internal/parameters.h"
#include "core/kernels/poly.h"
#include "core/kernels/rounding.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET {

// The encoding is omega positions, then for each row the count so far.
template <class P>
class HintWriter {
 public:
  // Appends MakeHint(low, w1) as the next row. Returns false if that makes more
  // than omega ones.
  bool AddRow(const Poly& low, const BytePoly& w1) {
    constexpr int kVectorsPerWord = 64 / kWidth;
    for (int first = 0; first < kVectors; first += kVectorsPerWord) {
      uint64_t ones = 0;
      PQSIGN_UNROLL
      for (int i = 0; i < kVectorsPerWord; ++i) {
        ones |= uint64_t{MakeHint<P>(low.Get(first + i), w1.Get(first + i))}
                << (i * kWidth);
      }
      for (; ones != 0; ones &= ones - 1) {
        if (count_ == P::kOmega) return false;
        bytes_[count_++] =
            static_cast<uint8_t>(first * kWidth + std::countr_zero(ones));
      }
    }
    bytes_[P::kOmega + rows_++] = static_cast<uint8_t>(count_);
    return true;
  }

  const uint8_t* bytes() const { return bytes_; }

 private:
  static_assert(P::kOmega <= UINT8_MAX);  // A count is one byte.

  uint8_t bytes_[P::kHintSize] = {};
  int count_ = 0;
  int rows_ = 0;
};

// Whether `hint` is the one encoding of some h.
template <class P>
bool IsCanonicalHint(const uint8_t* hint) {
  int index = 0;
  for (int row = 0; row < P::kK; ++row) {
    const int end = hint[P::kOmega + row];
    if (end < index) return false;
    if (end > P::kOmega) return false;
    for (int previous = -1; index < end; previous = hint[index++]) {
      if (hint[index] <= previous) return false;
    }
  }
  for (; index < P::kOmega; ++index) {
    if (hint[index] != 0) return false;
  }
  return true;
}

// The positions of the ones in a row of a canonical hint.
template <class P>
PQSIGN_INLINE ByteView HintRow(const uint8_t* hint, int row) {
  const uint8_t* ends = hint + P::kOmega;
  return {hint + (row == 0 ? 0 : ends[row - 1]), hint + ends[row]};
}

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_HINT_H_
