// The one wording for an input of the wrong length.

#ifndef PQSIGN_CORE_INTERNAL_WRONG_SIZE_H_
#define PQSIGN_CORE_INTERNAL_WRONG_SIZE_H_

#include <cstddef>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace pqsign::internal {

// As in "the ML-DSA-65 seed must be 32 bytes, not 31".
inline absl::Status WrongSize(std::string_view owner, std::string_view what,
                              size_t expected, size_t actual) {
  return absl::InvalidArgumentError(absl::StrCat(
      "the ", owner, " ", what, " must be ", expected, " bytes, not ", actual));
}

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_INTERNAL_WRONG_SIZE_H_
