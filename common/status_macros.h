// Early returns for absl::Status and absl::StatusOr. These are Abseil's macros,
// which document them.

#ifndef PQSIGN_COMMON_STATUS_MACROS_H_
#define PQSIGN_COMMON_STATUS_MACROS_H_

#include "absl/status/status_macros.h"  // IWYU pragma: export

#define PQSIGN_RETURN_IF_ERROR ABSL_RETURN_IF_ERROR
#define PQSIGN_ASSIGN_OR_RETURN ABSL_ASSIGN_OR_RETURN

#endif  // PQSIGN_COMMON_STATUS_MACROS_H_
