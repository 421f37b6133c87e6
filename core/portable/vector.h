// The portable vector layer: 128-bit compiler vectors, and no intrinsics. It
// also specifies the other layers.

#ifndef PQSIGN_CORE_PORTABLE_VECTOR_H_
#define PQSIGN_CORE_PORTABLE_VECTOR_H_

#include <cstddef>
#include <cstdint>

#include "core/kernels/vector_types.h"

namespace pqsign::internal::portable {

// The word in which a lone Keccak state is permuted fastest.
using SoloWord = uint64_t;
// Vectors that a transform keeps in registers at once.
inline constexpr int kTransformRegisters = 8;
// Whether any shuffle of bytes within 128-bit blocks is one instruction.
inline constexpr bool kHasByteShuffle = false;
// Whether a product of 32-bit lanes, modulo 2^32, is one instruction.
inline constexpr bool kHasLowProduct = false;
// Whether a rotation of 64-bit lanes is one instruction.
inline constexpr bool kHasRotate = false;
// Whether ~a & b of two integers is one instruction.
inline constexpr bool kHasAndNot = false;

// The full products of the even lanes.
PQSIGN_INLINE I64 MulEven(I32 a, I32 b) {
  return I64{int64_t{a[0]} * b[0], int64_t{a[2]} * b[2]};
}

// Copies each odd lane into the even lane below it.
PQSIGN_INLINE I32 OddLanes(I32 a) { return I32{a[1], a[1], a[3], a[3]}; }

// The upper 32 bits of each lane of `even` and of `odd`, in turn.
PQSIGN_INLINE I32 HighHalves(I64 even, I64 odd) {
  return __builtin_shufflevector(As<I32>(even), As<I32>(odd), 1, 5, 3, 7);
}

// The upper 16 bits of each product.
PQSIGN_INLINE I16 MulHigh(I16 a, I16 b) {
  I16 high;
  // Left as a loop, it is recognised as one instruction.
#pragma GCC unroll 1
  for (int i = 0; i < kLanesOf<I16>; ++i) {
    high[i] = static_cast<int16_t>((a[i] * b[i]) >> 16);
  }
  return high;
}

// The even lanes of `even`, and the odd lanes of `odd`.
PQSIGN_INLINE I16 Join(I16 even, I16 odd) {
  return As<I16>((As<U32>(even) & 0xFFFF) | (As<U32>(odd) & 0xFFFF0000));
}

// The sum of the full products in each pair of lanes.
PQSIGN_INLINE I32 MulAddPairs(I16 a, I16 b) {
  const U32 low = As<U32>(As<U16>(a) * As<U16>(b));
  const U32 high = As<U32>(MulHigh(a, b));
  return As<I32>((low & 0xFFFF) + (high << 16) + (low >> 16) +
                 (high & 0xFFFF0000));
}

PQSIGN_INLINE LaneMask LessThan(I32 a, I32 b) {
  const U64 bits = As<U64>((a < b) & I32{1, 2, 4, 8});
  const uint64_t folded = bits[0] | bits[1];
  return static_cast<LaneMask>(folded | folded >> 32);
}

// The lanes in which a comparison of 64-bit words is true.
PQSIGN_INLINE LaneMask ToMask(I64 truth) {
  return static_cast<LaneMask>((truth[0] & 1) | (truth[1] & 2));
}

// Stores the chosen lanes side by side, and returns how many there are. It may
// overwrite a whole vector. `keep` must be public.
PQSIGN_INLINE int Compress(I32 a, LaneMask keep, int32_t* to) {
  size_t count = 0;
  PQSIGN_UNROLL
  for (int i = 0; i < kWidth; ++i) {
    to[count] = a[i];
    count += (keep >> i) & 1;
  }
  return static_cast<int>(count);
}

// For a run of loads of secrets that straddle cache lines.
PQSIGN_INLINE U8 LoadUnaligned(const uint8_t* from) { return Load<U8>(from); }

// Loads signed bytes, one to a lane.
PQSIGN_INLINE I32 Widen(const uint8_t* from) {
  const U32 all = U32{} + Load<uint32_t>(from);
  return As<I32>(all * U32{1 << 24, 1 << 16, 1 << 8, 1}) >> 24;
}

constexpr int EvenLane(int i) { return 2 * i; }

// The lanes of a and b in order, each in [0, 2^15).
PQSIGN_INLINE I16 Narrow16(I32 a, I32 b) {
  return Shuffle<EvenLane>(As<I16>(a), As<I16>(b));
}

// The lanes of a, b, c and d in order, each in [0, 128), as bytes.
PQSIGN_INLINE U8 Narrow(I32 a, I32 b, I32 c, I32 d) {
  return Shuffle<EvenLane>(As<U8>(Shuffle<EvenLane>(As<U16>(a), As<U16>(b))),
                           As<U8>(Shuffle<EvenLane>(As<U16>(c), As<U16>(d))));
}

}  // namespace pqsign::internal::portable

#endif  // PQSIGN_CORE_PORTABLE_VECTOR_H_
