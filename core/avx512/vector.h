// The AVX-512 (F, DQ, BW and VL) vector layer: sixteen coefficients, or eight
// Keccak states, at a time. core/portable/vector.h specifies it.

#ifndef PQSIGN_CORE_AVX512_VECTOR_H_
#define PQSIGN_CORE_AVX512_VECTOR_H_

#include <immintrin.h>

#include <bit>
#include <cstdint>

#include "core/kernels/vector_types.h"

namespace pqsign::internal::avx512 {

// With 32 registers and three-input logic, half of a 128-bit vector is faster
// than a general register.
using SoloWord = uint64_t __attribute__((vector_size(16)));
// A whole polynomial.
inline constexpr int kTransformRegisters = 16;
inline constexpr bool kHasByteShuffle = true;
inline constexpr bool kHasLowProduct = true;
inline constexpr bool kHasRotate = true;
inline constexpr bool kHasAndNot = true;

PQSIGN_INLINE I64 MulEven(I32 a, I32 b) {
  return As<I64>(_mm512_mul_epi32(As<__m512i>(a), As<__m512i>(b)));
}

// As a load, vmovshdup needs no shuffle unit.
PQSIGN_INLINE I32 OddLanes(I32 a) {
  return As<I32>(_mm512_movehdup_ps(As<__m512>(a)));
}

PQSIGN_INLINE I32 HighHalves(I64 even, I64 odd) {
  return As<I32>(_mm512_mask_shuffle_epi32(As<__m512i>(odd), 0x5555,
                                           As<__m512i>(even), _MM_PERM_DDBB));
}

PQSIGN_INLINE I16 MulHigh(I16 a, I16 b) {
  return As<I16>(_mm512_mulhi_epi16(As<__m512i>(a), As<__m512i>(b)));
}

PQSIGN_INLINE I32 MulAddPairs(I16 a, I16 b) {
  return As<I32>(_mm512_madd_epi16(As<__m512i>(a), As<__m512i>(b)));
}

PQSIGN_INLINE I16 Join(I16 even, I16 odd) {
  return As<I16>(
      _mm512_mask_blend_epi16(0xAAAAAAAA, As<__m512i>(even), As<__m512i>(odd)));
}

PQSIGN_INLINE LaneMask LessThan(I32 a, I32 b) {
  return _mm512_cmplt_epi32_mask(As<__m512i>(a), As<__m512i>(b));
}

PQSIGN_INLINE LaneMask ToMask(I64 truth) {
  return _mm512_movepi64_mask(As<__m512i>(truth));
}

// Compresses the lane numbers rather than the data, which MemorySanitizer could
// not follow, and in a register, as several CPUs are slow to do it to memory.
PQSIGN_INLINE int Compress(I32 a, LaneMask keep, int32_t* to) {
  const __m512i all =
      _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const __m512i lanes =
      _mm512_mask_compress_epi32(all, static_cast<__mmask16>(keep), all);
  Store(_mm512_permutexvar_epi32(lanes, As<__m512i>(a)), to);
  return std::popcount(keep);
}

// In halves. On Zen 5, a run of straddling 512-bit loads is slower, and by an
// amount that depends on the data: `./run bench timing` shows it.
PQSIGN_INLINE U8 LoadUnaligned(const uint8_t* from) {
  return As<U8>(_mm512_inserti64x4(_mm512_castsi256_si512(Load<__m256i>(from)),
                                   Load<__m256i>(from + 32), 1));
}

PQSIGN_INLINE I32 Widen(const uint8_t* from) {
  return As<I32>(_mm512_cvtepi8_epi32(Load<__m128i>(from)));
}

PQSIGN_INLINE I16 Narrow16(I32 a, I32 b) {
  const I64 blocks =
      As<I64>(_mm512_packs_epi32(As<__m512i>(a), As<__m512i>(b)));
  return As<I16>(
      __builtin_shufflevector(blocks, blocks, 0, 2, 4, 6, 1, 3, 5, 7));
}

PQSIGN_INLINE U8 Narrow(I32 a, I32 b, I32 c, I32 d) {
  // Packing stays within 128-bit blocks, which the permutation puts right.
  const __m512i bytes =
      _mm512_packs_epi16(_mm512_packs_epi32(As<__m512i>(a), As<__m512i>(b)),
                         _mm512_packs_epi32(As<__m512i>(c), As<__m512i>(d)));
  return As<U8>(_mm512_permutexvar_epi32(
      _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15),
      bytes));
}

}  // namespace pqsign::internal::avx512

#endif  // PQSIGN_CORE_AVX512_VECTOR_H_
