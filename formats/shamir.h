// Shamir's secret sharing over GF(2^8), byte by byte. No branch or address
// depends on a secret, a coefficient or a share's value.

#ifndef PQSIGN_FORMATS_SHAMIR_H_
#define PQSIGN_FORMATS_SHAMIR_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace pqsign::shamir {

inline constexpr size_t kSecretSize = 32;
using Value = std::array<uint8_t, kSecretSize>;

struct Point {
  uint8_t x;  // Public. Never 0, where the secret lies.
  Value y;
};

// Sets `point.y` to the polynomial's value at `point.x`. The first coefficient
// is the secret. The rest are uniformly random, zero included, and there are as
// many in all as it should take points to recover it.
void Evaluate(std::span<const Value> coefficients, Point& point);

// Finds the polynomial's value at 0, from points whose x differ. Too few points
// give an unrelated value.
void Interpolate(std::span<const Point> points,
                 std::span<uint8_t, kSecretSize> secret);

}  // namespace pqsign::shamir

#endif  // PQSIGN_FORMATS_SHAMIR_H_
