// The daemon's keys: made, sealed and stored, then unsealed on demand. This is
// the only code that sees a stored secret, and it hands none out.

#ifndef PQSIGN_SERVER_KEYS_KEYRING_H_
#define PQSIGN_SERVER_KEYS_KEYRING_H_

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/key_pair.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "server/keys/data_folder.h"
#include "server/keys/key_info.h"
#include "server/keys/lru_cache.h"
#include "server/keys/record.h"
#include "server/memory/block_pool.h"
#include "server/memory/locked_memory.h"

namespace pqsign {

// A key that is ready for use. It holds one slot of the arena.
struct ResidentKey {
  KeyInfo info;
  BlockPool::Block slot;
  KeyPair key;  // Lives in `slot`.
};

// Thread-safe, and to be called on LockedThreads only. A record is
// authenticated before any part of it is used, and one that fails is DataLoss.
// While the daemon is sealed, calls fail with Unavailable. Whoever asks for a
// Resident must have a RootKey::Hold for as long as they keep it.
class Keyring {
 public:
  using Resident = std::shared_ptr<const ResidentKey>;

  Keyring(DataFolder folder, LockedMemory& memory, Backend backend,
          bool allow_experimental);

  // A key whose algorithm fails this is described, but never made or loaded.
  // Any thread may call it.
  absl::Status CheckAllowed(const Algorithm& algorithm) const;

  // Makes and tests each key, and stores them all with one sync. Returns a
  // result for each. The memory plan allows one such call at a time.
  std::vector<absl::StatusOr<KeyInfo>> Add(std::span<const KeySpec> specs);

  // These three read the store, and take the newest version of a name.
  absl::StatusOr<KeyInfo> Describe(std::string_view name);
  absl::StatusOr<KeyPage> List(std::string_view after, size_t limit);
  absl::StatusOr<Resident> Load(std::string_view name);

  // Never waits for the disk. Null unless Load has left the key in the cache.
  Resident FindResident(std::string_view name) { return cache_.Find(name); }

  // Empties the cache, as sealing does.
  void ForgetAll() { cache_.Clear(); }

  DataFolder& folder() { return folder_; }

  size_t resident_count() const { return cache_.size(); }

 private:
  absl::StatusOr<KeyRecord> MakeRecord(const KeySpec& spec);
  absl::StatusOr<KeyRecord> FindRecord(std::string_view name);
  absl::StatusOr<ByteView> Open(const KeyRecord& record, MutableByteView out);
  absl::StatusOr<KeyInfo> Authenticate(const KeyRecord& record);
  absl::StatusOr<KeyPair> Expand(const Algorithm& algorithm,
                                 const KeyForms& forms,
                                 const BlockPool::Block& slot);

  DataFolder folder_;
  LockedMemory& memory_;
  Backend backend_;
  bool allow_experimental_;
  LruCache<ResidentKey> cache_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_KEYRING_H_
