// Figures as the reports print them.

#ifndef PQSIGN_CLIENT_LOAD_NUMBERS_H_
#define PQSIGN_CLIENT_LOAD_NUMBERS_H_

#include <cstddef>
#include <string>

#include "absl/strings/str_format.h"

namespace pqsign::load {

// "12,345", or "2.5" if it is small.
inline std::string FormatNumber(double value) {
  if (value < 100) return absl::StrFormat("%.3g", value);
  std::string digits = absl::StrFormat("%.0f", value);
  for (size_t end = digits.size(); end > 3; end -= 3) {
    digits.insert(end - 3, ",");
  }
  return digits;
}

// "250 µs", "1.25 ms" or "3 s".
inline std::string FormatMicroseconds(double value) {
  if (value < 999.5) return absl::StrFormat("%.3g µs", value);
  if (value < 999.5e3) return absl::StrFormat("%.3g ms", value / 1e3);
  return FormatNumber(value / 1e6) + " s";
}

}  // namespace pqsign::load

#endif  // PQSIGN_CLIENT_LOAD_NUMBERS_H_
