// Reads a backup's file, in constant memory. It sees no secret.

#ifndef PQSIGN_SERVER_CUSTODY_BACKUP_READER_H_
#define PQSIGN_SERVER_CUSTODY_BACKUP_READER_H_

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace pqsign {

struct BackupHeader {
  int64_t made_at = 0;
  std::string signer_key;
  std::string recovery_key_id;
  std::string backup_key;  // In an envelope to the recovery key.
  int64_t chunks = 0;      // That follow it.
};

// Fails with InvalidArgument, and names the cause, unless `file` is a whole
// backup by the key whose fingerprint is `signer`. Asks `may_go_on` after each
// chunk. Leaves the file at its first.
absl::StatusOr<BackupHeader> CheckBackup(
    FILE* file, std::string_view signer,
    absl::FunctionRef<absl::Status()> may_go_on);

// The next one, still sealed. Should the file change after its check, the seal
// shows that, as it covers the chunk's number.
absl::StatusOr<std::string> ReadChunk(FILE* file);

// InvalidArgument.
absl::Status DamagedBackup(std::string_view symptom);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_CUSTODY_BACKUP_READER_H_
