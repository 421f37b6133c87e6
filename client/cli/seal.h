// `pqsign seal` and `pqsign unseal`.

#ifndef PQSIGN_CLIENT_CLI_SEAL_H_
#define PQSIGN_CLIENT_CLI_SEAL_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/secrets.h"
#include "client/connection_options.h"
#include "client/program.h"

namespace pqsign {

namespace v1 {
class SealStatus;
}  // namespace v1

// Of these commands, and of `pqsign backup`.
struct SealArguments {
  SealSource current;

  // A new seal is one of these. A new recovery key is the last.
  bool to_passphrase = false;
  std::string to_passphrase_file;
  std::string to_key_file;
  std::string share_folder;
  int threshold = 3;
  int count = 5;

  std::string backup_file;
  std::vector<std::string> recovery_shares;
};

Outcome ShowSeal(const ConnectionOptions& daemon);
Outcome SealNow(const ConnectionOptions& daemon);
Outcome Unseal(const ConnectionOptions& daemon, const SealArguments& arguments);
Outcome ChangeSeal(const ConnectionOptions& daemon,
                   const SealArguments& arguments);

// Reads the seal key, and puts it in an envelope to the daemon.
absl::StatusOr<std::string> EnvelopSealKey(const SealSource& source,
                                           const v1::SealStatus& status);

// Fails if the daemon is sealed, before anyone is asked for a secret.
absl::StatusOr<v1::SealStatus> RequireUnsealed(
    absl::StatusOr<v1::SealStatus> status);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_SEAL_H_
