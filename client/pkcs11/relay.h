// The helper's side of the lines: each request becomes calls to the daemon.

#ifndef PQSIGN_CLIENT_PKCS11_RELAY_H_
#define PQSIGN_CLIENT_PKCS11_RELAY_H_

#include "absl/status/status.h"
#include "client/connection_options.h"

namespace pqsign::pkcs11 {

// Serves each line that arrives on standard input in a thread of its own, and
// ends the process when that closes. It returns only if it cannot begin.
absl::Status Relay(const ConnectionOptions& daemon);

}  // namespace pqsign::pkcs11

#endif  // PQSIGN_CLIENT_PKCS11_RELAY_H_
