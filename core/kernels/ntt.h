// The number-theoretic transform: FIPS 204, Algorithms 41 and 42.
//
// A layer pairs coefficients that lie `len` apart. While len >= kWidth they are
// in different vectors. Below that, each pair of vectors is first regrouped, so
// that partners face each other. The transform never undoes that: its output
// has each pair's even coefficients in one vector, and its odd ones in the
// next.

#ifndef PQSIGN_CORE_KERNELS_NTT_H_
#define PQSIGN_CORE_KERNELS_NTT_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/internal/parameters.h"
#include "core/kernels/field.h"
#include "core/kernels/poly.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET {

// How far the forward transform can raise the largest magnitude: each of its
// eight layers adds a product, which is below q + q/64 at these sizes.
inline constexpr int32_t kNttGrowth = 8 * (kQ + kQ / 64);

namespace ntt {

enum Direction : uint8_t { kForward, kInverse };

// The factor of the butterfly on coefficients j and j + len is entry
// (256 + j) / (2 len): FIPS 204, Appendix B, or its inverse.
template <Direction kDirection>
inline constexpr auto kZetas = []() consteval {
  std::array<Factor, kN> zetas = {};
  for (int m = 0; m < kN; ++m) {
    int reversed = 0;
    for (int bit = 0; bit < 8; ++bit) reversed |= (m >> bit & 1) << (7 - bit);
    zetas[m] = MakeFactor(
        PowerModQ(kZeta, kDirection == kForward ? reversed : 512 - reversed));
  }
  return zetas;
}();

// The shuffle that comes before layer kLen < kWidth. Within 128-bit blocks,
// interleaving is the one that is a single instruction everywhere.
template <int kLen, int kHalf>
constexpr int Regrouped(int i) {
  if (kLen >= 4) return TransposedBlocks<kWidth, kLen, kHalf>(i);
  return (i & ~3) + 2 * kHalf + (i & 3) / 2 + (i & 1) * kWidth;
}

template <int kLen>
constexpr int RegroupedPair(int i) {
  return i < kWidth ? Regrouped<kLen, 0>(i) : Regrouped<kLen, 1>(i - kWidth);
}

template <int kLen, int kHalf>
constexpr int Ungrouped(int i) {
  int source = 0;
  while (RegroupedPair<kLen>(source) != kHalf * kWidth + i) ++source;
  return source;
}

template <int kLen>
PQSIGN_INLINE void Regroup(I32& a, I32& b) {
  if constexpr (kLen < kWidth) {
    const I32 first = Shuffle<Regrouped<kLen, 0>>(a, b);
    b = Shuffle<Regrouped<kLen, 1>>(a, b);
    a = first;
  }
}

template <int kLen>
PQSIGN_INLINE void Ungroup(I32& a, I32& b) {
  if constexpr (kLen < kWidth) {
    // As floats, so that the compiler finds vshufps.
    using F32 = float __attribute__((vector_size(kVectorSize)));
    const F32 x = As<F32>(a);
    const F32 y = As<F32>(b);
    a = As<I32>(Shuffle<Ungrouped<kLen, 0>>(x, y));
    b = As<I32>(Shuffle<Ungrouped<kLen, 1>>(x, y));
  }
}

// Which of a pair's coefficients is in its lane i during layer kLen.
template <int kLen>
constexpr int CoefficientAt(int i) {
  if constexpr (kLen == kWidth) {
    return i;
  } else {
    return CoefficientAt<2 * kLen>(RegroupedPair<kLen>(i));
  }
}

struct alignas(kVectorSize) LaneZetas {
  int32_t value[kWidth];
  int32_t quotient[kWidth];
};

// The factors of layer kLen < kWidth, for each pair of vectors.
template <Direction kDirection, int kLen>
inline constexpr auto kLaneZetas = [] {
  std::array<LaneZetas, kVectors / 2> table = {};
  for (int pair = 0; pair < kVectors / 2; ++pair) {
    for (int i = 0; i < kWidth; ++i) {
      const int j = 2 * kWidth * pair + CoefficientAt<kLen>(i);
      const Factor zeta = kZetas<kDirection>[(kN + j) / (2 * kLen)];
      table[pair].value[i] = zeta.value;
      table[pair].quotient[i] = zeta.quotient;
    }
  }
  return table;
}();

// The factors of layer kLen, for the butterfly whose first half is `vector`.
template <Direction kDirection, int kLen>
PQSIGN_INLINE Factors Zetas(unsigned vector) {
  if constexpr (kLen >= kWidth) {
    return Broadcast(
        Opaque(kZetas<kDirection>)[(kN + vector * kWidth) / (2 * kLen)]);
  } else {
    const LaneZetas& zetas = Opaque(kLaneZetas<kDirection, kLen>)[vector / 2];
    const I32 quotient = Load<I32>(zetas.quotient);
    return {Load<I32>(zetas.value), quotient, OddLanes(quotient)};
  }
}

template <int kLen>
PQSIGN_INLINE void ForwardButterfly(I32& a, I32& b, unsigned vector) {
  const I32 product = Multiply(b, Zetas<kForward, kLen>(vector));
  b = a - product;
  a = a + product;
}

template <int kLen>
PQSIGN_INLINE void InverseButterfly(I32& a, I32& b, unsigned vector) {
  const I32 sum = a + b;
  const I32 difference = a - b;
  if constexpr (kLen == kN / 2) {
    // The last layer also divides by 256, and restores the product's 2^32.
    constexpr int64_t kScale = PowerModQ(2, 32 - 8);
    constexpr int64_t kLastZeta = PowerModQ(kZeta, 512 - 128);
    static constexpr Factor kFactors[] = {MakeFactor(kScale),
                                          MakeFactor(kScale * kLastZeta % kQ)};
    a = Centre(Multiply(sum, Broadcast(Opaque(kFactors)[0])));
    b = Centre(Multiply(difference, Broadcast(Opaque(kFactors)[1])));
  } else {
    a = sum;
    b = Multiply(difference, Zetas<kInverse, kLen>(vector));
  }
}

// What the passes need to know of a ring: how many 32-bit words an element has,
// and its butterflies. ML-KEM's ring has two coefficients to a word.
struct Ring {
  static constexpr int kWords = kN;

  template <Direction kDirection, int kLen>
  PQSIGN_INLINE static void Butterfly(I32& a, I32& b, unsigned vector) {
    if constexpr (kDirection == kForward) {
      ForwardButterfly<kLen>(a, b, vector);
    } else {
      InverseButterfly<kLen>(a, b, vector);
    }
  }
};

// Layers kLongest to kShortest, or the reverse, on the vectors first,
// first + kStride and so on.
template <class R, Direction kDirection, int kLongest, int kShortest,
          int kStride, unsigned kSize>
PQSIGN_INLINE void Layers(I32 (&group)[kSize], unsigned first) {
  if constexpr (kLongest >= kShortest) {
    if constexpr (kDirection == kInverse) {
      Layers<R, kInverse, kLongest / 2, kShortest, kStride>(group, first);
    }
    constexpr int kGap = kLongest < kWidth ? 1 : kLongest / kWidth / kStride;
    PQSIGN_UNROLL
    for (unsigned i = 0; i < kSize; ++i) {
      if ((i & kGap) != 0) continue;
      I32& a = group[i];
      I32& b = group[i + kGap];
      if constexpr (kDirection == kForward) Regroup<kLongest>(a, b);
      R::template Butterfly<kDirection, kLongest>(a, b, first + i * kStride);
      if constexpr (kDirection == kInverse) Ungroup<kLongest>(a, b);
    }
    if constexpr (kDirection == kForward) {
      Layers<R, kForward, kLongest / 2, kShortest, kStride>(group, first);
    }
  }
}

// The transform makes two passes, each over groups of vectors that fit in
// registers: the outer layers take vectors kGroups apart, and the inner layers
// take neighbours. Where a whole polynomial fits, the two passes are one.
template <Direction kDirection, bool kOuter, class R = Ring>
PQSIGN_INLINE void Pass(const void* in, void* out) {
  constexpr int kSize = std::min(kTransformRegisters, R::kWords / kWidth);
  constexpr int kGroups = R::kWords / kWidth / kSize;
  constexpr int kLastOuterLen = kGroups * kWidth;
  constexpr int kStride = kOuter ? kGroups : 1;
  for (unsigned g = 0; g < kGroups; ++g) {
    const unsigned first = kOuter ? g : g * kSize;
    I32 group[kSize];
    PQSIGN_UNROLL
    for (unsigned i = 0; i < kSize; ++i) {
      group[i] = Load<I32>(static_cast<const I32*>(in) + first + i * kStride);
    }
    if constexpr (kOuter) {  // Every group has the same factors.
      Layers<R, kDirection, R::kWords / 2, kLastOuterLen, kStride>(group, 0);
    } else {
      Layers<R, kDirection, kLastOuterLen / 2, 1, kStride>(group, first);
    }
    PQSIGN_UNROLL
    for (unsigned i = 0; i < kSize; ++i) {
      Store(group[i], static_cast<I32*>(out) + first + i * kStride);
    }
  }
}

template <int kHalf>
constexpr int Transformed(int i) {
  return CoefficientAt<1>(kHalf * kWidth + i);
}

}  // namespace ntt

// Takes magnitudes below q, and gives them below q + kNttGrowth.
[[gnu::noinline]] inline void Ntt(const Poly& in, NttPoly& out) {
  ntt::Pass<ntt::kForward, true>(&in, &out);
  ntt::Pass<ntt::kForward, false>(&out, &out);
}

// Takes magnitudes below q, and gives them below q/2. Sums are never reduced.
// A sum of inputs reaches 256q, which just fits 32 bits. A sum of products,
// each below 5q/4, has at most 128 terms.
[[gnu::noinline]] inline void InverseNtt(const NttProduct& in, Poly& out) {
  static_assert(int64_t{kN} * kQ <= INT32_MAX);
  ntt::Pass<ntt::kInverse, false>(&in, &out);
  ntt::Pass<ntt::kInverse, true>(&out, &out);
}

// Puts two vectors of consecutive elements of T_q into the transform's order.
PQSIGN_INLINE void ToNttOrder(I32& a, I32& b) {
  const I32 first = Shuffle<ntt::Transformed<0>>(a, b);
  b = Shuffle<ntt::Transformed<1>>(a, b);
  a = first;
}

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_NTT_H_
