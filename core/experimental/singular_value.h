// The test of Algorithm 13, line 3. It uses integers alone, so that a seed
// gives the same key on every machine.
//
// Evaluating at the complex roots of X^256 + 1 diagonalises each rot(s_i), and
// keeps lengths up to one scale. So the squared singular values of their stack
// are the sums over i of |s_i(root)|^2, one for each root.

#ifndef PQSIGN_CORE_EXPERIMENTAL_SINGULAR_VALUE_H_
#define PQSIGN_CORE_EXPERIMENTAL_SINGULAR_VALUE_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/experimental/ring.h"
#include "core/internal/parameters.h"

namespace pqsign::internal::experimental {

inline constexpr int kCosineBits = 18;

// cos(pi j / 256) * 2^kCosineBits, rounded, from Taylor's series.
inline constexpr auto kCosines = []() consteval {
  constexpr int kBits = 48;
  constexpr __int128_t kPi = 0x3'243F'6A88'85A3;
  std::array<int32_t, 2 * kN> cosines = {};
  for (int j = 0; j < 2 * kN; ++j) {
    const __int128_t x = kPi * j / kN;
    __int128_t sum = 0;
    __int128_t term = __int128_t{1} << kBits;
    for (int n = 2; term != 0; n += 2) {
      sum += term;
      term = -((term * x >> kBits) * x >> kBits) / (n * (n - 1));
    }
    cosines[j] =
        static_cast<int32_t>(((sum >> (kBits - kCosineBits - 1)) + 1) >> 1);
  }
  return cosines;
}();

// Whether the largest singular value of rot(s) is above `bound`. Takes
// coefficients of at most 7 in magnitude: then each |s_i(root)| is below 2^29,
// and a sum is below 2^62.
template <int kRows>
bool SingularValueExceeds(const Vector<kRows>& s, int bound) {
  static_assert(kRows <= 16);
  int64_t largest = 0;
  // The roots are exp(i pi m / 256) for odd m. Conjugates give the same sum.
  for (int m = 1; m < kN; m += 2) {
    int64_t sum = 0;
    for (int row = 0; row < kRows; ++row) {
      int64_t real = 0;
      int64_t imaginary = 0;
      for (int j = 0; j < kN; ++j) {
        const int64_t coefficient = s[row * kN + j];
        real += coefficient * kCosines[m * j % (2 * kN)];
        imaginary += coefficient * kCosines[(m * j + 3 * kN / 2) % (2 * kN)];
      }
      sum += real * real + imaginary * imaginary;
    }
    largest = std::max(largest, sum);
  }
  return largest > int64_t{bound} * bound << 2 * kCosineBits;
}

}  // namespace pqsign::internal::experimental

#endif  // PQSIGN_CORE_EXPERIMENTAL_SINGULAR_VALUE_H_
