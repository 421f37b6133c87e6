// Keeps the experimental algorithms from use by accident.

#ifndef PQSIGN_COMMON_ALGORITHM_USE_H_
#define PQSIGN_COMMON_ALGORITHM_USE_H_

#include <string_view>

#include "absl/status/status.h"
#include "core/algorithm.h"

namespace pqsign {

inline bool IsExperimental(const Algorithm& algorithm) {
  return algorithm.status == Algorithm::Status::kExperimental;
}

// Fails with FailedPrecondition, naming the `program` that needs the flag.
absl::Status CheckExperimental(const Algorithm& algorithm, bool allowed,
                               std::string_view program);

}  // namespace pqsign

#endif  // PQSIGN_COMMON_ALGORITHM_USE_H_
