// Reads a segment in constant memory.

#ifndef PQSIGN_FORMATS_AUDIT_LINES_H_
#define PQSIGN_FORMATS_AUDIT_LINES_H_

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace pqsign {

// Passes on each line that has an end, and returns what is left. A line that
// is too long to be a record is passed on in pieces.
absl::StatusOr<std::string> ReadLines(
    const std::string& path,
    absl::FunctionRef<absl::Status(std::string_view)> consume);

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_AUDIT_LINES_H_
