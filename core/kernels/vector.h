// The vector layer of the back end being compiled. Each one defines the
// following, and core/portable/vector.h says in plain C++ what they mean.
//
//   MulEven, OddLanes, HighHalves   32 x 32 -> 64-bit products
//   MulHigh, MulAddPairs, Join      16 x 16 -> 32-bit products
//   LessThan, ToMask, Compress      lane masks
//   Widen, Narrow, Narrow16         between widths of lane
//   LoadUnaligned                   loads that straddle cache lines
//   SoloWord, kHasByteShuffle, ...  what suits the instruction set

#ifndef PQSIGN_CORE_KERNELS_VECTOR_H_
#define PQSIGN_CORE_KERNELS_VECTOR_H_

#include "core/kernels/vector_types.h"  // IWYU pragma: export

#if PQSIGN_VECTOR_SIZE == 64
#include "core/avx512/vector.h"  // IWYU pragma: export
#elif PQSIGN_VECTOR_SIZE == 32
#include "core/avx2/vector.h"  // IWYU pragma: export
#else
#include "core/portable/vector.h"  // IWYU pragma: export
#endif

#endif  // PQSIGN_CORE_KERNELS_VECTOR_H_
