// What a stored key's algorithm and settings let an operation do.

#ifndef PQSIGN_SERVER_SIGNING_KEY_USE_H_
#define PQSIGN_SERVER_SIGNING_KEY_USE_H_

#include "absl/status/status.h"
#include "server/keys/key_info.h"
#include "server/signing/task.h"

namespace pqsign {

// Fails with InvalidArgument for the algorithm, and with FailedPrecondition for
// a setting.
absl::Status CheckUse(const KeyInfo& key, const Operation& operation);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_SIGNING_KEY_USE_H_
