// The errors that signature schemes and KEMs word alike.

#ifndef PQSIGN_CORE_INTERNAL_ERRORS_H_
#define PQSIGN_CORE_INTERNAL_ERRORS_H_

#include <cstddef>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "core/algorithm_kind.h"
#include "core/algorithm_row.h"
#include "core/backend.h"
#include "core/bytes.h"

namespace pqsign::internal {

// As in "the ML-DSA-65 seed must be 32 bytes, not 31".
inline absl::Status WrongSize(std::string_view owner, std::string_view what,
                              size_t expected, size_t actual) {
  return absl::InvalidArgumentError(absl::StrCat(
      "the ", owner, " ", what, " must be ", expected, " bytes, not ", actual));
}

// Whether `input` can be that form of a key of this `kind`. A `size` of 0 means
// that the algorithm has no such form.
inline absl::Status CheckKeyInput(const Algorithm& algorithm,
                                  Algorithm::Kind kind, std::string_view form,
                                  size_t size, ByteView input) {
  ABSL_RETURN_IF_ERROR(CheckKind(algorithm, kind));
  if (size == 0) {
    return absl::InvalidArgumentError(
        absl::StrCat(algorithm.name, " has no ", form, " other than its seed"));
  }
  if (input.size() == size) return absl::OkStatus();
  return WrongSize(algorithm.name, form, size, input.size());
}

inline absl::Status SelfTestFailure(const Algorithm& algorithm, Backend backend,
                                    std::string_view what) {
  return absl::InternalError(absl::StrCat(algorithm.name,
                                          " failed its self-test on the ",
                                          backend.name(), " back end: ", what));
}

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_INTERNAL_ERRORS_H_
