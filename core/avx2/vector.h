// The AVX2 vector layer: eight coefficients, or four Keccak states, at a time.
// core/portable/vector.h specifies it.

#ifndef PQSIGN_CORE_AVX2_VECTOR_H_
#define PQSIGN_CORE_AVX2_VECTOR_H_

#include <immintrin.h>

#include <array>
#include <bit>
#include <cstdint>

#include "core/kernels/vector_types.h"

namespace pqsign::internal::avx2 {

using SoloWord = uint64_t;
inline constexpr int kTransformRegisters = 8;
inline constexpr bool kHasByteShuffle = true;
inline constexpr bool kHasLowProduct = true;
inline constexpr bool kHasRotate = false;
inline constexpr bool kHasAndNot = true;

PQSIGN_INLINE I64 MulEven(I32 a, I32 b) {
  return As<I64>(_mm256_mul_epi32(As<__m256i>(a), As<__m256i>(b)));
}

// As a load, vmovshdup needs no shuffle unit.
PQSIGN_INLINE I32 OddLanes(I32 a) {
  return As<I32>(_mm256_movehdup_ps(As<__m256>(a)));
}

PQSIGN_INLINE I32 HighHalves(I64 even, I64 odd) {
  return As<I32>(_mm256_blend_epi32(As<__m256i>(OddLanes(As<I32>(even))),
                                    As<__m256i>(odd), 0xAA));
}

PQSIGN_INLINE I16 MulHigh(I16 a, I16 b) {
  return As<I16>(_mm256_mulhi_epi16(As<__m256i>(a), As<__m256i>(b)));
}

PQSIGN_INLINE I32 MulAddPairs(I16 a, I16 b) {
  return As<I32>(_mm256_madd_epi16(As<__m256i>(a), As<__m256i>(b)));
}

PQSIGN_INLINE I16 Join(I16 even, I16 odd) {
  return As<I16>(_mm256_blend_epi16(As<__m256i>(even), As<__m256i>(odd), 0xAA));
}

PQSIGN_INLINE LaneMask LessThan(I32 a, I32 b) {
  return static_cast<LaneMask>(_mm256_movemask_ps(As<__m256>(a < b)));
}

PQSIGN_INLINE LaneMask ToMask(I64 truth) {
  return static_cast<LaneMask>(_mm256_movemask_pd(As<__m256d>(truth)));
}

PQSIGN_INLINE U8 LoadUnaligned(const uint8_t* from) { return Load<U8>(from); }

PQSIGN_INLINE I32 Widen(const uint8_t* from) {
  return As<I32>(_mm256_cvtepi8_epi32(_mm_loadu_si64(from)));
}

// For each mask, the numbers of its set bits.
inline constexpr auto kChosenLanes = [] {
  std::array<std::array<uint8_t, kWidth>, 1 << kWidth> table = {};
  for (LaneMask mask = 0; mask < table.size(); ++mask) {
    size_t count = 0;
    for (uint8_t i = 0; i < kWidth; ++i) {
      if (((mask >> i) & 1) != 0) table[mask][count++] = i;
    }
  }
  return table;
}();

PQSIGN_INLINE int Compress(I32 a, LaneMask keep, int32_t* to) {
  const I32 lanes = Widen(kChosenLanes[keep].data());
  Store(_mm256_permutevar8x32_epi32(As<__m256i>(a), As<__m256i>(lanes)), to);
  return std::popcount(keep);
}

PQSIGN_INLINE I16 Narrow16(I32 a, I32 b) {
  return As<I16>(_mm256_permute4x64_epi64(
      _mm256_packs_epi32(As<__m256i>(a), As<__m256i>(b)), 0xD8));
}

PQSIGN_INLINE U8 Narrow(I32 a, I32 b, I32 c, I32 d) {
  // Packing stays within 128-bit blocks, which the permutation puts right.
  const __m256i bytes =
      _mm256_packs_epi16(_mm256_packs_epi32(As<__m256i>(a), As<__m256i>(b)),
                         _mm256_packs_epi32(As<__m256i>(c), As<__m256i>(d)));
  return As<U8>(_mm256_permutevar8x32_epi32(
      bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

}  // namespace pqsign::internal::avx2

#endif  // PQSIGN_CORE_AVX2_VECTOR_H_
