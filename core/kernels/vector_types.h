// Vector types, and the operations that the compiler provides at every width.
//
// Everything in core/kernels is compiled once for each back end, into the
// namespace PQSIGN_TARGET, so that the linker can never give one back end's
// copy of an inline function to another.

#ifndef PQSIGN_CORE_KERNELS_VECTOR_TYPES_H_
#define PQSIGN_CORE_KERNELS_VECTOR_TYPES_H_

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

// For the few lines that a kernel is built from.
#define PQSIGN_INLINE [[gnu::always_inline]] inline
// For loops whose arrays must live in registers.
#define PQSIGN_UNROLL _Pragma("GCC unroll 32")

namespace pqsign::internal::PQSIGN_TARGET {

static_assert(std::endian::native == std::endian::little);

inline constexpr size_t kVectorSize = PQSIGN_VECTOR_SIZE;

using U8 = uint8_t __attribute__((vector_size(kVectorSize)));
using I16 = int16_t __attribute__((vector_size(kVectorSize)));
using U16 = uint16_t __attribute__((vector_size(kVectorSize)));
using I32 = int32_t __attribute__((vector_size(kVectorSize)));
using U32 = uint32_t __attribute__((vector_size(kVectorSize)));
using I64 = int64_t __attribute__((vector_size(kVectorSize)));
using U64 = uint64_t __attribute__((vector_size(kVectorSize)));

template <class V>
inline constexpr int kLanesOf = sizeof(V) / sizeof(V{}[0]);

// Coefficients to a vector.
inline constexpr int kWidth = kLanesOf<I32>;

// Bit i speaks of lane i.
using LaneMask = uint32_t;

template <class To, class From>
PQSIGN_INLINE To As(From from) {
  return __builtin_bit_cast(To, from);
}

template <class V>
PQSIGN_INLINE V Load(const void* from) {
  V v;
  std::memcpy(&v, from, sizeof(v));
  return v;
}

template <class V>
PQSIGN_INLINE void Store(V v, void* to) {
  std::memcpy(to, &v, sizeof(v));
}

PQSIGN_INLINE I32 Splat(int32_t x) { return I32{} + x; }

// Hides a constant from the compiler, which would otherwise turn a product by
// it into slower shifts, or a table into slower immediates.
template <class T>
PQSIGN_INLINE const T& Opaque(const T& constant) {
  const T* address = &constant;
  __asm__("" : "+r"(address));
  return *address;
}

// A vector `?:` selects lane by lane. It does not branch.
PQSIGN_INLINE I32 Max(I32 a, I32 b) { return a > b ? a : b; }
PQSIGN_INLINE I32 Abs(I32 a) { return a < 0 ? -a : a; }

template <int (*kSource)(int), class V, int... kLane>
PQSIGN_INLINE V ShuffleLanes(V a, V b,
                             std::integer_sequence<int, kLane...> /*lanes*/) {
  return __builtin_shufflevector(a, b, kSource(kLane)...);
}

// Lane i of the result is lane kSource(i) of a followed by b.
template <int (*kSource)(int), class V>
PQSIGN_INLINE V Shuffle(V a, V b) {
  return ShuffleLanes<kSource>(a, b,
                               std::make_integer_sequence<int, kLanesOf<V>>());
}

// Cuts two vectors into blocks of kBlock lanes, and takes block kHalf of each
// pair of blocks from both in turn. With both halves, that transposes each 2x2
// square of blocks, and so is its own inverse.
template <int kLanes, int kBlock, int kHalf>
constexpr int TransposedBlocks(int i) {
  return (i & ~kBlock) + kHalf * kBlock + ((i & kBlock) != 0 ? kLanes : 0);
}

template <int kBlock, class V>
PQSIGN_INLINE void TransposeBlocks(V& a, V& b) {
  const V low = Shuffle<TransposedBlocks<kLanesOf<V>, kBlock, 0>>(a, b);
  b = Shuffle<TransposedBlocks<kLanesOf<V>, kBlock, 1>>(a, b);
  a = low;
}

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_VECTOR_TYPES_H_
