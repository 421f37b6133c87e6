// The number-theoretic transform: FIPS 203, Algorithms 9 and 10.
//
// Its seven layers are those of a transform on 128 words, so the passes and the
// shuffles are those of core/kernels/ntt.h. Lengths here count words, and are
// half of the standard's.

#ifndef PQSIGN_CORE_KEM_NTT_H_
#define PQSIGN_CORE_KEM_NTT_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "core/kem/field.h"
#include "core/kem/poly.h"
#include "core/kernels/field.h"
#include "core/kernels/ntt.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET::kem {

// The largest magnitude that Ntt gives: each layer adds a product.
inline constexpr int kNttBound = []() consteval {
  int bound = kModulus;
  for (int layer = 0; layer < 7; ++layer) bound += ProductBound(bound);
  return bound;
}();
static_assert(kNttBound < 5 * kModulus);

// The largest magnitudes that InverseNtt takes and gives. Sums double in each
// layer, and are reduced in the third, the sixth and the last.
inline constexpr int kInverseNttInputBound = INT16_MAX / 8;
static_assert(8 * ProductBound(INT16_MAX) <= INT16_MAX);
inline constexpr int kInverseNttBound =
    ProductBound(2 * ProductBound(INT16_MAX));

// zeta^BitRev7(m): FIPS 203, Appendix A. Or its inverse.
consteval int64_t Zeta(int m, ntt::Direction direction = ntt::kForward) {
  int reversed = 0;
  for (int bit = 0; bit < 7; ++bit) reversed |= (m >> bit & 1) << (6 - bit);
  return PowerModQ(kRoot, direction == ntt::kForward ? reversed : kN - reversed,
                   kModulus);
}

// The factors factor(0), factor(1) and so on, one to a lane.
template <class Source>
consteval Factors MakeFactors(Source factor) {
  std::array<int16_t, kLanesOf<I16>> values = {};
  std::array<int16_t, kLanesOf<I16>> quotients = {};
  for (int i = 0; i < kLanesOf<I16>; ++i) {
    const Factor f = factor(i);
    values[i] = f.value;
    quotients[i] = f.quotient;
  }
  return {std::bit_cast<I16>(values), std::bit_cast<I16>(quotients)};
}

struct Ring {
  static constexpr int kWords = kPairs;

  // The vectors that one entry of kZetas serves.
  template <int kLen>
  static constexpr int kSpan = 2 * std::max(kLen / kWidth, 1);

  // The factor of the butterfly on words j and j + len is
  // Zeta((128 + j) / (2 len)).
  template <ntt::Direction kDirection, int kLen>
  static constexpr auto kZetas = []() consteval {
    std::array<Factors, kVectors / kSpan<kLen>> table = {};
    for (int entry = 0; entry < kVectors / kSpan<kLen>; ++entry) {
      table[entry] = MakeFactors([entry](int lane) consteval {
        const int j = entry * kSpan<kLen> * kWidth +
                      ntt::CoefficientAt<std::min(kLen, kWidth)>(lane / 2);
        return MakeFactor(Zeta((kPairs + j) / (2 * kLen), kDirection));
      });
    }
    return table;
  }();

  // The last layer of the inverse also divides by 128.
  static constexpr int64_t kScale = PowerModQ(128, kModulus - 2, kModulus);
  static constexpr Factors kLastFactors[] = {
      Broadcast(MakeFactor(kScale)),
      Broadcast(MakeFactor(kScale* Zeta(1, ntt::kInverse)))};

  template <ntt::Direction kDirection, int kLen>
  PQSIGN_INLINE static void Butterfly(I32& first, I32& second,
                                      unsigned vector) {
    const I16 a = As<I16>(first);
    const I16 b = As<I16>(second);
    const Factors& zeta =
        Opaque(kZetas<kDirection, kLen>)[vector / kSpan<kLen>];
    if constexpr (kDirection == ntt::kForward) {
      const I16 product = Multiply(b, zeta);
      first = As<I32>(a + product);
      second = As<I32>(a - product);
    } else if constexpr (kLen == kPairs / 2) {
      first = As<I32>(Multiply(a + b, Opaque(kLastFactors)[0]));
      second = As<I32>(Multiply(a - b, Opaque(kLastFactors)[1]));
    } else {
      first = As<I32>(kLen == 4 || kLen == 32 ? Reduce(a + b) : a + b);
      second = As<I32>(Multiply(a - b, zeta));
    }
  }
};

// Takes magnitudes up to q, and gives them up to kNttBound.
[[gnu::noinline]] inline void Ntt(const Poly& in, NttPoly& out) {
  ntt::Pass<ntt::kForward, true, Ring>(&in, &out);
  ntt::Pass<ntt::kForward, false, Ring>(&out, &out);
}

// Takes magnitudes up to kInverseNttInputBound, and gives them up to
// kInverseNttBound.
[[gnu::noinline]] inline void InverseNtt(const NttPoly& in, Poly& out) {
  ntt::Pass<ntt::kInverse, false, Ring>(&in, &out);
  ntt::Pass<ntt::kInverse, true, Ring>(&out, &out);
}

// Fills `out` from vector(0), vector(1) and so on, which are in the standard's
// order.
template <class Source>
PQSIGN_INLINE void FillInOrder(NttPoly& out, Source vector) {
  for (int i = 0; i < kVectors; i += 2) {
    I32 a = As<I32>(vector(i));
    I32 b = As<I32>(vector(i + 1));
    ToNttOrder(a, b);
    out.vectors[i] = As<I16>(a);
    out.vectors[i + 1] = As<I16>(b);
  }
}

template <int kHalf>
constexpr int Untransformed(int i) {
  int source = 0;
  while (ntt::CoefficientAt<1>(source) != kHalf * kWidth + i) ++source;
  return source;
}

// Calls take(i, vector) for each vector of `in`, in the standard's order.
template <class Take>
PQSIGN_INLINE void ReadInOrder(const NttPoly& in, Take take) {
  for (int i = 0; i < kVectors; i += 2) {
    const I32 a = As<I32>(in.vectors[i]);
    const I32 b = As<I32>(in.vectors[i + 1]);
    take(i, As<I16>(Shuffle<Untransformed<0>>(a, b)));
    take(i + 1, As<I16>(Shuffle<Untransformed<1>>(a, b)));
  }
}

}  // namespace pqsign::internal::PQSIGN_TARGET::kem

#endif  // PQSIGN_CORE_KEM_NTT_H_
