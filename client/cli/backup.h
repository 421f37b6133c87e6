// `pqsign backup`.

#ifndef PQSIGN_CLIENT_CLI_BACKUP_H_
#define PQSIGN_CLIENT_CLI_BACKUP_H_

#include "client/cli/seal.h"
#include "client/connection_options.h"
#include "client/program.h"

namespace pqsign {

Outcome InitBackups(const ConnectionOptions& daemon,
                    const SealArguments& arguments);
Outcome CreateBackup(const ConnectionOptions& daemon,
                     const SealArguments& arguments);
Outcome RestoreBackup(const ConnectionOptions& daemon,
                      const SealArguments& arguments);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_BACKUP_H_
