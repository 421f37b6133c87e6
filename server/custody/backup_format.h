// What writing a backup and reading one share. docs/seal-and-backup.md gives
// the format. All that takes a key must run on a LockedThread.

#ifndef PQSIGN_SERVER_CUSTODY_BACKUP_FORMAT_H_
#define PQSIGN_SERVER_CUSTODY_BACKUP_FORMAT_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/algorithm.h"
#include "core/keys.h"
#include "server/keys/record.h"
#include "server/keys/seal.h"
#include "server/memory/stack_secret.h"

namespace pqsign {

// A file starts with these two. One with a higher format is refused.
inline constexpr std::string_view kBackupMagic = "pqsign backup\r\n\x1a";
inline constexpr int64_t kBackupFormat = 1;

// The signature's context, and the label of the backup key's envelope.
inline constexpr std::string_view kBackupLabel = "pqsign backup";

inline constexpr size_t kRecordsPerChunk = 64;
inline constexpr size_t kMaxChunkSize = size_t{4} << 20;

// The associated data of a chunk. The first is number 0.
std::string ChunkData(int64_t number);

// Moves the record's secret from under one key to under another, and sets its
// `destroy_at`. Returns false if the record is not authentic.
[[nodiscard]] bool Reseal(SealingKey from, SealingKey to, int64_t destroy_at,
                          KeyRecord& record);

// The key that signs a store's backups. It follows from the root key, so it is
// never stored, and no call can name it.
class BackupSigner {
 public:
  static const Algorithm& algorithm();

  explicit BackupSigner(SealingKey root_key);

  const SigningKey& key() const { return key_; }
  const VerifyingKey& verifying_key() const { return key_.verifying_key(); }

 private:
  StackSecret<SigningKey::kStorageSize> storage_;
  SigningKey key_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_CUSTODY_BACKUP_FORMAT_H_
