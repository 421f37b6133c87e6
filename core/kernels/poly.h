// Polynomials. Each domain has its own type, so mixing them does not compile.

#ifndef PQSIGN_CORE_KERNELS_POLY_H_
#define PQSIGN_CORE_KERNELS_POLY_H_

#include <cstdint>

#include "core/internal/parameters.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET {

// Vectors to a polynomial.
inline constexpr int kVectors = kN / kWidth;

// An element of R_q, with its coefficients in order.
struct alignas(64) Poly {
  int32_t coefficients[kN];

  PQSIGN_INLINE I32 Get(int i) const {
    return Load<I32>(&coefficients[i * kWidth]);
  }
  PQSIGN_INLINE void Set(int i, I32 v) { Store(v, &coefficients[i * kWidth]); }
};

// An element of T_q, in the order in which the transform leaves it.
struct alignas(64) NttPoly {
  I32 vectors[kVectors];
};

// An element of T_q divided by 2^32, as a product leaves it.
struct alignas(64) NttProduct {
  I32 vectors[kVectors];
};

// A polynomial with a byte to each coefficient.
struct alignas(64) BytePoly {
  uint8_t coefficients[kN];

  // Fills it from vector(0), vector(1) and so on, whose lanes are in [0, 128).
  template <class Source>
  PQSIGN_INLINE void Fill(Source vector) {
    for (int i = 0; i < kVectors; i += 4) {
      Store(Narrow(vector(i), vector(i + 1), vector(i + 2), vector(i + 3)),
            &coefficients[i * kWidth]);
    }
  }

  // Reads the bytes as signed.
  PQSIGN_INLINE I32 Get(int i) const {
    return Widen(&coefficients[i * kWidth]);
  }
};

// The infinity norm of the vectors added so far, taken as they are.
class Norm {
 public:
  PQSIGN_INLINE void Add(I32 v) { largest_ = Max(largest_, Abs(v)); }

  PQSIGN_INLINE bool AtLeast(int32_t bound) const {
    return LessThan(Splat(bound - 1), largest_) != 0;
  }

 private:
  I32 largest_ = {};
};

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_POLY_H_
