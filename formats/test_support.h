#ifndef PQSIGN_FORMATS_TEST_SUPPORT_H_
#define PQSIGN_FORMATS_TEST_SUPPORT_H_

#include <cstddef>
#include <random>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "gmock/gmock.h"

namespace pqsign {

// Matchers of an absl::StatusOr.
MATCHER(IsOk, "") {
  *result_listener << arg.status();
  return arg.ok();
}

MATCHER_P(IsOkAndHolds, value, "") {
  *result_listener << arg.status();
  return arg.ok() && *arg == value;
}

MATCHER_P(IsRefused, cause, "") {
  *result_listener << arg.status();
  return absl::IsInvalidArgument(arg.status()) &&
         absl::StrContains(arg.status().message(), cause);
}

inline std::string RandomBytes(std::mt19937& random, size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_TEST_SUPPORT_H_
