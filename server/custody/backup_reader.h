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
};

// Reads `file` from its start, and passes each sealed chunk to `visit`. Nothing
// that `visit` sees is authentic until this has succeeded. Fails with
// InvalidArgument, and names the cause, unless the file is a whole backup by
// the key whose fingerprint is `signer`.
absl::StatusOr<BackupHeader> ReadBackup(
    FILE* file, std::string_view signer,
    absl::FunctionRef<absl::Status(std::string_view)> visit);

// InvalidArgument.
absl::Status DamagedBackup(std::string_view symptom);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_CUSTODY_BACKUP_READER_H_
