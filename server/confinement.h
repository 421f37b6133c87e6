// The sandbox, fitted to the daemon's settings.

#ifndef PQSIGN_SERVER_CONFINEMENT_H_
#define PQSIGN_SERVER_CONFINEMENT_H_

#include <vector>

#include "absl/status/statusor.h"
#include "server/config/config.h"
#include "server/sandbox/sandbox.h"

namespace pqsign {

// Call it once the data and audit folders exist, and while there is no other
// thread. A layer that the system lacks is a warning, or with
// `config.require_sandbox` an error.
absl::StatusOr<std::vector<SandboxLayer>> Confine(const Config& config);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_CONFINEMENT_H_
