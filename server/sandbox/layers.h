// Each fails with Unimplemented if the system does not have that layer.

#ifndef PQSIGN_SERVER_SANDBOX_LAYERS_H_
#define PQSIGN_SERVER_SANDBOX_LAYERS_H_

#include "absl/status/status.h"
#include "server/sandbox/sandbox.h"

namespace pqsign {

absl::Status ApplyLandlock(const WritableFolders& folders);
absl::Status ApplySeccomp();

}  // namespace pqsign

#endif  // PQSIGN_SERVER_SANDBOX_LAYERS_H_
