// The table of algorithms. Code outside the core reads an algorithm's
// properties here, and never switches on its name.

#ifndef PQSIGN_CORE_ALGORITHM_H_
#define PQSIGN_CORE_ALGORITHM_H_

#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/algorithm_row.h"  // IWYU pragma: export

namespace pqsign {

// The rows live for ever, so their addresses identify them.
std::span<const Algorithm> Algorithms();

// ML-DSA-65.
const Algorithm& DefaultAlgorithm();

// Ignores letter case. Fails with InvalidArgument, listing the known names.
absl::StatusOr<const Algorithm*> FindAlgorithm(std::string_view name);

}  // namespace pqsign

#endif  // PQSIGN_CORE_ALGORITHM_H_
