// Products in the transform domain: FIPS 204, Algorithms 45 and 48.
//
// Elements of A are below q, and the transform's outputs are below 10q. So the
// largest sum, a row of seven and one more product, is below 170 q^2, which is
// less than 2^31 q: each result is below q, as the inverse transform needs.

#ifndef PQSIGN_CORE_KERNELS_PRODUCTS_H_
#define PQSIGN_CORE_KERNELS_PRODUCTS_H_

#include <cstdint>

#include "core/internal/parameters.h"
#include "core/kernels/field.h"
#include "core/kernels/ntt.h"
#include "core/kernels/poly.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET {

static_assert(kQ + kNttGrowth < 10 * kQ && int64_t{170} * kQ < int64_t{1}
                                                                   << 31);

// A row of A, laid out so that a product reads it from start to end.
template <int kL>
struct alignas(64) MatrixRow {
  I32 vectors[kVectors][kL];
};

template <int kL>
PQSIGN_INLINE ProductSum RowSum(const MatrixRow<kL>& row,
                                const NttPoly (&column)[kL], int i) {
  static_assert(kL <= 7);
  ProductSum sum;
  PQSIGN_UNROLL
  for (int j = 0; j < kL; ++j) sum.Add(row.vectors[i][j], column[j].vectors[i]);
  return sum;
}

// out = NTT^-1(row . column)
template <int kL>
void MultiplyRow(const MatrixRow<kL>& row, const NttPoly (&column)[kL],
                 Poly& out) {
  NttProduct product;
  for (int i = 0; i < kVectors; ++i) {
    product.vectors[i] = RowSum(row, column, i).Reduce();
  }
  InverseNtt(product, out);
}

// out = NTT^-1(row . column + a b)
template <int kL>
void MultiplyRowAndAdd(const MatrixRow<kL>& row, const NttPoly (&column)[kL],
                       const NttPoly& a, const NttPoly& b, Poly& out) {
  NttProduct product;
  for (int i = 0; i < kVectors; ++i) {
    ProductSum sum = RowSum(row, column, i);
    sum.Add(a.vectors[i], b.vectors[i]);
    product.vectors[i] = sum.Reduce();
  }
  InverseNtt(product, out);
}

// out = NTT^-1(a b)
inline void MultiplyPolys(const NttPoly& a, const NttPoly& b, Poly& out) {
  NttProduct product;
  for (int i = 0; i < kVectors; ++i) {
    ProductSum sum;
    sum.Add(a.vectors[i], b.vectors[i]);
    product.vectors[i] = sum.Reduce();
  }
  InverseNtt(product, out);
}

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_PRODUCTS_H_
