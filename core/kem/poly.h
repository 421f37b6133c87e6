// Polynomials. Each domain has its own type, so mixing them does not compile.
//
// Coefficients 2i and 2i + 1 share a 32-bit word, and no step of the scheme
// parts them. So whatever moves words in ML-DSA moves pairs here.

#ifndef PQSIGN_CORE_KEM_POLY_H_
#define PQSIGN_CORE_KEM_POLY_H_

#include "core/internal/parameters.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET::kem {

// Words, and vectors, to a polynomial.
inline constexpr int kPairs = kN / 2;
inline constexpr int kVectors = kPairs / kWidth;

// An element of R_q, with its coefficients in order.
struct alignas(64) Poly {
  I16 vectors[kVectors];
};

// An element of T_q, with its pairs in the order in which the transform leaves
// them.
struct alignas(64) NttPoly {
  I16 vectors[kVectors];
};

}  // namespace pqsign::internal::PQSIGN_TARGET::kem

#endif  // PQSIGN_CORE_KEM_POLY_H_
