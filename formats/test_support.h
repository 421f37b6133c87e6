#ifndef PQSIGN_FORMATS_TEST_SUPPORT_H_
#define PQSIGN_FORMATS_TEST_SUPPORT_H_

#include <cstddef>
#include <random>
#include <string>

#include "absl/status/status.h"
#include "absl/status/status_matchers.h"
#include "gmock/gmock.h"

namespace pqsign {

inline auto IsRefused(const std::string& cause) {
  return absl_testing::StatusIs(absl::StatusCode::kInvalidArgument,
                                testing::HasSubstr(cause));
}

inline std::string RandomBytes(std::mt19937& random, size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_TEST_SUPPORT_H_
