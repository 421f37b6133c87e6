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
// Byte i holds eta - s[i] in its low half, and eta - s[128 + i] in its high
// one.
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

  PQSIGN_INLINE void Expand(BytePoly& out) const {
    for (size_t i = 0; i < kHalf; i += kVectorSize) {
      const U8 both = Load<U8>(&nibbles[i]);
      Store(uint8_t{kEta} - (both & 15), &out.coefficients[i]);
      Store(uint8_t{kEta} - (both >> 4), &out.coefficients[kHalf + i]);
    }
  }
};

// Sums the low halves and the high halves of bytes, each modulo 256, in three
// instructions a vector.
class NibbleSums {
 public:
  PQSIGN_INLINE void Add(U8 bytes) {
    plain_ += bytes;
    shifted_ += As<U8>(As<U16>(bytes) >> 4);
  }

  struct Halves {
    U8 low;
    U8 high;
  };

  // Call the sums of the four nibbles of a 16-bit lane a, b, c and d. Its bytes
  // are a + 16 b and c + 16 d in plain_, and b + 16 c and d in shifted_. So d
  // gives c, which gives b, which gives a.
  PQSIGN_INLINE Halves Separate() const {
    const U8 c = plain_ - (shifted_ << 4);  // In the upper byte.
    const U8 high = shifted_ - As<U8>((As<U16>(c) >> 4) & 0xF0);
    return {plain_ - (high << 4), high};
  }

 private:
  U8 plain_ = {};
  U8 shifted_ = {};
};

// c * s, as a sum of tau rotations of s. The addresses read depend on c, which
// is public, and not on s.
//
// The cost is in unaligned loads, so the rotations stay packed as s is, two
// coefficients to a byte.
template <class P>
class SparseProduct {
 public:
  [[gnu::noinline]] SparseProduct(const Challenge<P::kTau>& c,
                                  const SmallPoly<P::kEta>& s) {
    // X^e * s, packed, starts at rotations[512 - e].
    alignas(64) uint8_t rotations[5 * kHalf];
    PQSIGN_UNROLL
    for (size_t i = 0; i < kHalf; i += kVectorSize) {
      // The offset of -x is 2 eta minus that of x.
      constexpr uint8_t kTwoEta = 2 * P::kEta;
      const U8 packed = Load<U8>(&s.nibbles[i]);
      const U8 turned = (packed >> 4) | (kTwoEta - packed) << 4;
      Store(packed, &rotations[i]);
      Store(turned, &rotations[kHalf + i]);
      Store(uint8_t{0x11 * kTwoEta} - packed, &rotations[2 * kHalf + i]);
      Store(uint8_t{0x11 * kTwoEta} - turned, &rotations[3 * kHalf + i]);
      Store(packed, &rotations[4 * kHalf + i]);
    }
    PQSIGN_UNROLL
    for (int part = 0; part < kParts; ++part) {
      const int begin = part * kTermsPerPart;
      const int end = std::min(begin + kTermsPerPart, int{P::kTau});
      for (size_t first = 0; first < kHalf; first += kSums * kVectorSize) {
        NibbleSums sums[kSums];
        for (int term = begin; term < end; ++term) {
          const uint8_t* from =
              &Opaque(rotations[2 * kN + first - c.exponent(term)]);
          PQSIGN_UNROLL
          for (size_t i = 0; i < kSums; ++i) {
            sums[i].Add(LoadUnaligned(from + i * kVectorSize));
          }
        }
        const auto bias = static_cast<uint8_t>((end - begin) * P::kEta);
        uint8_t* const out = &parts_[part].coefficients[first];
        PQSIGN_UNROLL
        for (size_t i = 0; i < kSums; ++i) {
          const auto [low, high] = sums[i].Separate();
          Store(bias - low, out + i * kVectorSize);
          Store(bias - high, out + kHalf + i * kVectorSize);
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
  static constexpr size_t kHalf = SmallPoly<P::kEta>::kHalf;
  static constexpr size_t kSums = std::min<size_t>(kHalf / kVectorSize, 4);

  BytePoly parts_[kParts];
};

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_SMALL_POLY_H_
