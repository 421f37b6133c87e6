// Vectors and matrices over the ring, as values, so that a formula reads as it
// does in the paper. Products go through the portable back end's transform.

#ifndef PQSIGN_CORE_EXPERIMENTAL_RING_H_
#define PQSIGN_CORE_EXPERIMENTAL_RING_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>

#include "core/internal/parameters.h"
#include "core/kernels/ntt.h"
#include "core/kernels/poly.h"
#include "core/kernels/products.h"

namespace pqsign::internal::experimental {

// The coefficients of kRows polynomials, one polynomial after another.
template <int kRows>
struct Vector : std::array<int32_t, size_t{kRows} * kN> {
  // Calls draw() for each coefficient, in order.
  template <class Draw>
  static Vector Generate(Draw draw) {
    Vector v;
    std::ranges::generate(v, draw);
    return v;
  }
};

using Polynomial = Vector<1>;

// Applies f to each coefficient, or to each tuple of like coefficients.
template <class F, int kRows, class... Others>
Vector<kRows> Map(F f, const Vector<kRows>& v, const Others&... others) {
  Vector<kRows> result;
  for (size_t i = 0; i < v.size(); ++i) result[i] = f(v[i], others[i]...);
  return result;
}

// These four work over the integers, and reduce nothing.
template <int kRows>
Vector<kRows> operator+(const Vector<kRows>& a, const Vector<kRows>& b) {
  return Map(std::plus(), a, b);
}

template <int kRows>
Vector<kRows> operator-(const Vector<kRows>& a, const Vector<kRows>& b) {
  return Map(std::minus(), a, b);
}

template <int kRows>
Vector<kRows> operator*(int32_t factor, const Vector<kRows>& v) {
  return Map([factor](int32_t x) { return factor * x; }, v);
}

template <int kRows>
int64_t InnerProduct(const Vector<kRows>& a, const Vector<kRows>& b) {
  int64_t sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += int64_t{a[i]} * b[i];
  return sum;
}

// Section 2.2: r mod+ a is in [0, a), and r mod± a is in (-a/2, a/2].
constexpr int32_t Mod(int32_t r, int32_t a) { return (r % a + a) % a; }

constexpr int32_t CentredMod(int32_t r, int32_t a) {
  return Mod(r, a) > a / 2 ? Mod(r, a) - a : Mod(r, a);
}

// Likewise, a norm is that of the centred remainders modulo q.
template <int kRows>
Vector<kRows> Centred(const Vector<kRows>& v) {
  return Map([](int32_t x) { return CentredMod(x, kQ); }, v);
}

template <int kRows>
int32_t InfinityNorm(const Vector<kRows>& v) {
  return std::ranges::max(
      Map([](int32_t x) { return std::abs(x); }, Centred(v)));
}

template <int kRows>
int64_t SquaredNorm(const Vector<kRows>& v) {
  const Vector<kRows> centred = Centred(v);
  return InnerProduct(centred, centred);
}

namespace ring {

// Takes any coefficients, and gives magnitudes below q.
template <int kRows>
portable::NttPoly Transform(const Vector<kRows>& v, int row) {
  portable::Poly poly;
  for (int i = 0; i < kN; ++i) poly.coefficients[i] = v[row * kN + i] % kQ;
  portable::NttPoly transformed;
  portable::Ntt(poly, transformed);
  for (portable::I32& lanes : transformed.vectors) lanes %= kQ;
  return transformed;
}

// A vector whose rows are written by multiply(row, poly).
template <int kRows, class Multiply>
Vector<kRows> FromProducts(Multiply multiply) {
  Vector<kRows> result;
  for (int row = 0; row < kRows; ++row) {
    portable::Poly product;
    multiply(row, product);
    std::ranges::copy(product.coefficients, &result[row * kN]);
  }
  return result;
}

}  // namespace ring

// Products are centred modulo q, so those of small factors are exact.
template <int kRows>
Vector<kRows> operator*(const Polynomial& c, const Vector<kRows>& v) {
  const portable::NttPoly c_hat = ring::Transform(c, 0);
  return ring::FromProducts<kRows>([&](int row, portable::Poly& product) {
    portable::MultiplyPolys(c_hat, ring::Transform(v, row), product);
  });
}

template <int kRows, int kColumns>
class Matrix {
 public:
  void Set(int row, int column, const Polynomial& element) {
    const portable::NttPoly transformed = ring::Transform(element, 0);
    for (int i = 0; i < portable::kVectors; ++i) {
      rows_[row].vectors[i][column] = transformed.vectors[i];
    }
  }

  Vector<kRows> operator*(const Vector<kColumns>& v) const {
    portable::NttPoly v_hat[kColumns];
    for (int j = 0; j < kColumns; ++j) v_hat[j] = ring::Transform(v, j);
    return ring::FromProducts<kRows>([&](int row, portable::Poly& product) {
      portable::MultiplyRow(rows_[row], v_hat, product);
    });
  }

 private:
  portable::MatrixRow<kColumns> rows_[kRows];
};

}  // namespace pqsign::internal::experimental

#endif  // PQSIGN_CORE_EXPERIMENTAL_RING_H_
