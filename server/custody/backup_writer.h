// Makes a backup, a piece at a time, while the daemon goes on serving.

#ifndef PQSIGN_SERVER_CUSTODY_BACKUP_WRITER_H_
#define PQSIGN_SERVER_CUSTODY_BACKUP_WRITER_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "core/message_hasher.h"
#include "server/custody/seal_state.h"
#include "server/keys/data_folder.h"
#include "server/keys/seal.h"

namespace pqsign {

// Between pieces it holds no lock and no open secret, so a slow reader delays
// nothing, sealing included.
class BackupWriter {
 public:
  explicit BackupWriter(DataFolder& folder) : folder_(folder) {}

  // Must run on a LockedThread, and not after a failure or the last piece.
  absl::StatusOr<BackupPiece> Next();

 private:
  absl::StatusOr<std::string> Start(SealingKey root_key);
  // Empty once every record has been read.
  absl::StatusOr<std::string> SealChunk(SealingKey root_key);

  DataFolder& folder_;
  std::optional<MessageHasher> hasher_;
  std::string sealed_backup_key_;
  int64_t chunks_ = 0;
  std::string last_name_;
  int64_t last_version_ = 0;
  BackupSummary summary_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_CUSTODY_BACKUP_WRITER_H_
