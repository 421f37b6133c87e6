#include "common/algorithm_use.h"

#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "core/algorithm.h"

namespace pqsign {

absl::Status CheckExperimental(const Algorithm& algorithm, bool allowed,
                               std::string_view program) {
  if (allowed || !IsExperimental(algorithm)) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      algorithm.name, " is experimental, and unfit for anything ",
      "of value. To study it, run ", program, " with --allow-experimental"));
}

}  // namespace pqsign
