// The secret polynomials of s1 and s2, and their products with a challenge.

#ifndef PQSIGN_CORE_KERNELS_SMALL_POLY_H_
#define PQSIGN_CORE_KERNELS_SMALL_POLY_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/internal/parameters.h"
#include "core/kernels/challenge.h"
#include "core/kernels/poly.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET {

// A polynomial with coefficients in [-eta, eta], as it rests in locked memory.
// Byte i holds eta - s[i] in its low half, and eta - s[128 + i] in its high one.
template <int kEta>
struct SmallPoly {
  static constexpr size_t kHalf = kN / 2;
  uint8_t nibbles[kHalf];

  // Fills it from offset(0), offset(1) and so on: vectors of eta - s.
  template <class Source>
  PQSIGN_INLINE void Fill(Source offset) {
    BytePoly bytes;
    bytes.Fill(offset);
    for (size_t i = 0; i < kHalf; i += kVectorSize) {
      Store(Load<U16>(&bytes.coefficients[i]) |
                Load<U16>(&bytes.coefficients[kHalf + i]) << 4,
            &nibbles[i]);
    }
  }

  // Calls use(i, v) for each vector v of signed bytes, which starts at s[i].
  template <class Use>
  PQSIGN_INLINE void ForEachVector(Use use) const {
    PQSIGN_UNROLL
    for (size_t i = 0; i < kHalf; i += kVectorSize) {
      const U16 both = Load<U16>(&nibbles[i]);
      use(i, uint8_t{kEta} - As<U8>(both & 0x0F0F));
      use(kHalf + i, uint8_t{kEta} - As<U8>((both >> 4) & 0x0F0F));
    }
  }

  PQSIGN_INLINE void Expand(BytePoly& out) const {
    ForEachVector([&out](size_t i, U8 v) { Store(v, &out.coefficients[i]); });
  }
};

// c * s, as a sum of tau rotations of s. The addresses read depend on c, which
// is public, and not on s.
template <class P>
class SparseProduct {
 public:
  [[gnu::noinline]] SparseProduct(const Challenge<P::kTau>& c,
                                  const SmallPoly<P::kEta>& s) {
    // X^e * s starts at rotations[512 - e].
    alignas(64) uint8_t rotations[3 * kN];
    s.ForEachVector([&rotations](size_t i, U8 v) {
      Store(v, &rotations[i]);
      Store(-v, &rotations[kN + i]);
      Store(v, &rotations[2 * kN + i]);
    });
    for (int part = 0; part < kParts; ++part) {
      const int end = std::min((part + 1) * kTermsPerPart, int{P::kTau});
      for (size_t first = 0; first < kN; first += kSums * kVectorSize) {
        U8 sums[kSums] = {};
        for (int term = part * kTermsPerPart; term < end; ++term) {
          const uint8_t* from = &rotations[2 * kN + first] - c.exponent(term);
          PQSIGN_UNROLL
          for (size_t i = 0; i < kSums; ++i) {
            sums[i] += Load<U8>(from + i * kVectorSize);
          }
        }
        PQSIGN_UNROLL
        for (size_t i = 0; i < kSums; ++i) {
          Store(sums[i], &parts_[part].coefficients[first + i * kVectorSize]);
        }
      }
    }
  }

  // Exact, and at most beta in magnitude.
  PQSIGN_INLINE I32 Get(int i) const {
    I32 sum = {};
    for (const BytePoly& part : parts_) sum += part.Get(i);
    return sum;
  }

 private:
  // A signed byte holds the sum of this many terms. ML-DSA-65 has more, and
  // would overflow one sum in about 2^33: too rarely for a test to notice.
  static constexpr int kTermsPerPart = INT8_MAX / P::kEta;
  static constexpr int kParts = (P::kTau + kTermsPerPart - 1) / kTermsPerPart;
  static constexpr size_t kSums = std::min<size_t>(kN / kVectorSize, 8);

  BytePoly parts_[kParts];
};

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_SMALL_POLY_H_
