// What one signing attempt comes to.

#ifndef PQSIGN_CORE_EXPERIMENTAL_OUTCOME_H_
#define PQSIGN_CORE_EXPERIMENTAL_OUTCOME_H_

#include <cstddef>
#include <variant>

#include "core/sign_report.h"

namespace pqsign::internal::experimental {

// The length of the signature that it wrote, or why there is none.
using Outcome = std::variant<size_t, Rejection>;

}  // namespace pqsign::internal::experimental

#endif  // PQSIGN_CORE_EXPERIMENTAL_OUTCOME_H_
