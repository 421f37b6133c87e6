#include "formats/shamir.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>

namespace pqsign::shamir {
namespace {

// All ones if the low bit is set. The barrier keeps the compiler from turning
// the mask back into a branch.
unsigned Mask(unsigned bit) {
  unsigned mask = 0U - (bit & 1U);
  __asm__("" : "+r"(mask));
  return mask;
}

// Modulo x^8 + x^4 + x^3 + x + 1, as in AES.
uint8_t Multiply(unsigned a, unsigned b) {
  unsigned product = 0;
  for (int bit = 0; bit < 8; ++bit) {
    product ^= a & Mask(b >> bit);
    a = (a << 1) ^ (0x11BU & Mask(a >> 7));
  }
  return static_cast<uint8_t>(product);
}

// a^254, which is a^2 a^4 ... a^128.
uint8_t Invert(uint8_t a) {
  uint8_t inverse = 1;
  for (int i = 0; i < 7; ++i) {
    a = Multiply(a, a);
    inverse = Multiply(inverse, a);
  }
  return inverse;
}

}  // namespace

void Evaluate(std::span<const Value> coefficients, Point& point) {
  point.y = {};
  for (const Value& coefficient : std::views::reverse(coefficients)) {
    for (size_t i = 0; i < kSecretSize; ++i) {
      point.y[i] = Multiply(point.y[i], point.x) ^ coefficient[i];
    }
  }
}

void Interpolate(std::span<const Point> points,
                 std::span<uint8_t, kSecretSize> secret) {
  std::ranges::fill(secret, 0);
  for (const Point& point : points) {
    uint8_t weight = 1;  // Its Lagrange polynomial, at 0.
    for (const Point& other : points) {
      if (&other == &point) continue;
      weight = Multiply(weight, Multiply(other.x, Invert(other.x ^ point.x)));
    }
    for (size_t i = 0; i < kSecretSize; ++i) {
      secret[i] ^= Multiply(point.y[i], weight);
    }
  }
}

}  // namespace pqsign::shamir
