// Inner products in T_q: FIPS 203, Algorithms 11 and 12.
//
// Modulo X^2 - gamma, (a0 + a1 X)(b0 + b1 X) has the coefficients
// (a0, a1) . (b0, b1 gamma) and (a0, a1) . (b1, b0). Each is one MulAddPairs,
// once b is prepared, and a vector is prepared once for all rows of a matrix.

#ifndef PQSIGN_CORE_KEM_PRODUCTS_H_
#define PQSIGN_CORE_KEM_PRODUCTS_H_

#include <array>
#include <cstdint>

#include "core/kem/field.h"
#include "core/kem/ntt.h"
#include "core/kem/poly.h"
#include "core/kernels/ntt.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET::kem {

// (1, gamma) for each pair, times the 2^16 that ReduceSums divides by.
inline constexpr auto kGammas = []() consteval {
  std::array<Factors, kVectors> table = {};
  for (int i = 0; i < kVectors; ++i) {
    table[i] = MakeFactors([i](int lane) consteval {
      const int pair =
          i / 2 * 2 * kWidth + ntt::CoefficientAt<1>(i % 2 * kWidth + lane / 2);
      const int64_t zeta = Zeta(pair);
      return MakeFactor((lane % 2 == 0 ? 1 : zeta * zeta * kRoot) << 16);
    });
  }
  return table;
}();

// The transform of a vector of kK polynomials, prepared as the second factor.
template <int kK>
class Multiplier {
 public:
  // The largest magnitude that Dot gives.
  static constexpr int kBound =
      kModulus / 2 + 2 + ((2 * kK * ProductBound(kNttBound) << kKeyBits) >> 16);
  static_assert(kBound <= kInverseNttInputBound);

  // Takes magnitudes up to kNttBound.
  void Set(int j, const NttPoly& b) {
    static constexpr Factors kScale = Broadcast(MakeFactor(1 << 16));
    for (int i = 0; i < kVectors; ++i) {
      const U32 pairs = As<U32>(b.vectors[i]);
      const I16 swapped = As<I16>(pairs << 16 | pairs >> 16);
      forms_[i][j] = {Multiply(b.vectors[i], Opaque(kGammas)[i]),
                      Multiply(swapped, Opaque(kScale))};
    }
  }

  // The sum over j of a[j * kStride] times element j. Takes magnitudes below
  // 2^12. The sums are kept whole in 32 bits, and reduced once.
  template <int kStride = 1>
  [[gnu::noinline]] void Dot(const NttPoly* a, NttPoly& out) const {
    for (int i = 0; i < kVectors; ++i) {
      I32 even = {};
      I32 odd = {};
      PQSIGN_UNROLL
      for (int j = 0; j < kK; ++j) {
        even += MulAddPairs(a[j * kStride].vectors[i], forms_[i][j].for_even);
        odd += MulAddPairs(a[j * kStride].vectors[i], forms_[i][j].for_odd);
      }
      out.vectors[i] = ReduceSums(even, odd);
    }
  }

 private:
  struct Forms {
    I16 for_even;
    I16 for_odd;
  };

  Forms forms_[kVectors][kK];
};

}  // namespace pqsign::internal::PQSIGN_TARGET::kem

#endif  // PQSIGN_CORE_KEM_PRODUCTS_H_
