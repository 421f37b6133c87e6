// The key that signs the audit log. It is not in the store, so no call can name
// it.

#ifndef PQSIGN_SERVER_AUDIT_CHECKPOINT_KEY_H_
#define PQSIGN_SERVER_AUDIT_CHECKPOINT_KEY_H_

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "core/backend.h"
#include "core/keys.h"
#include "server/keys/seal.h"
#include "server/memory/block_pool.h"
#include "server/memory/locked_memory.h"

namespace pqsign {

// Thread-safe. Load and Sign must run on a LockedThread.
class CheckpointKey {
 public:
  CheckpointKey(const std::filesystem::path& data_folder, LockedMemory& memory,
                Backend backend);

  // Unseals the key, first making it if its file does not exist.
  absl::Status Load(SealingKey root_key);

  // Never waits for the disk.
  void Wipe();

  // Both return nothing while the key is not loaded.
  std::optional<VerifyingKey> public_key() const;
  std::optional<std::string> Sign(std::string_view message) const;

  const std::filesystem::path& file() const { return file_; }

 private:
  const std::filesystem::path file_;
  const Backend backend_;
  const BlockPool::Block slot_;
  mutable std::mutex mutex_;
  std::optional<SigningKey> key_;  // Lives in `slot_`.
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_AUDIT_CHECKPOINT_KEY_H_
