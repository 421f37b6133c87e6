// Whether an algorithm may be put to a use.

#ifndef PQSIGN_COMMON_ALGORITHM_USE_H_
#define PQSIGN_COMMON_ALGORITHM_USE_H_

#include <string_view>

#include "absl/status/status.h"
#include "core/algorithm.h"

namespace pqsign {

// Fails with InvalidArgument, saying what `algorithm` does instead.
absl::Status CheckKind(const Algorithm& algorithm, Algorithm::Kind kind);

inline bool IsExperimental(const Algorithm& algorithm) {
  return algorithm.status == Algorithm::Status::kExperimental;
}

// Fails with FailedPrecondition, naming the `program` that needs the flag.
absl::Status CheckExperimental(const Algorithm& algorithm, bool allowed,
                               std::string_view program);

}  // namespace pqsign

#endif  // PQSIGN_COMMON_ALGORITHM_USE_H_
