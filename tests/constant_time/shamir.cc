// Splits and recovers a tainted secret, with tainted coefficients.

#include "formats/shamir.h"

#include <array>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <span>

#include "core/internal/declassify.h"
#include "tests/constant_time/taint.h"

int main(int argc, char** argv) {
  namespace shamir = pqsign::shamir;
  std::array<shamir::Value, 3> coefficients;
  for (uint8_t start = 0; shamir::Value& coefficient : coefficients) {
    std::iota(coefficient.begin(), coefficient.end(), start += 77);
  }
  const shamir::Value expected = coefficients[0];
  pqsign::Taint(coefficients.data(), sizeof(coefficients));

  std::array<shamir::Point, 5> points;
  for (uint8_t x = 1; shamir::Point& point : points) {
    point.x = x++;
    shamir::Evaluate(coefficients, point);
  }
  shamir::Value secret;
  shamir::Interpolate(std::span(points).last(3), secret);

  // The control also shows that the taint came through both steps.
  pqsign::Leak(argc > 1 ? argv[1] : "", secret.data());
  pqsign::Require(pqsign::internal::Declassified(secret) == expected,
                  "the secret comes back");
  std::puts("checked Shamir");
}
