// Lends the daemon's keys to formats/pki. Each signer keeps to one version of
// its key, and verifies every signature before it returns it.

#ifndef PQSIGN_CLIENT_CLI_DAEMON_SIGNER_H_
#define PQSIGN_CLIENT_CLI_DAEMON_SIGNER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/connection_options.h"
#include "formats/pki/certificate.h"
#include "formats/pki/signer.h"
#include "formats/public_key.h"

namespace pqsign {

// Version 0 is the newest.
absl::StatusOr<pki::Signer> SignerOfVersion(const ConnectionOptions& daemon,
                                            const std::string& name,
                                            uint32_t version);

// The version whose public key is in `certificate`.
absl::StatusOr<pki::Signer> SignerOfCertificate(
    const ConnectionOptions& daemon, const std::string& name,
    const pki::Certificate& certificate);

// The enabled versions of each key, the newest first. Each must have one.
absl::StatusOr<std::vector<EncodedPublicKey>> EnabledPublicKeys(
    const ConnectionOptions& daemon, const std::vector<std::string>& names);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_DAEMON_SIGNER_H_
