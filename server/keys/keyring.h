// The daemon's keys, unsealed on demand into a cache.

#ifndef PQSIGN_SERVER_KEYS_KEYRING_H_
#define PQSIGN_SERVER_KEYS_KEYRING_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "common/key_pair.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "server/keys/data_folder.h"
#include "server/keys/key_info.h"
#include "server/keys/lru_cache.h"
#include "server/keys/records.h"
#include "server/memory/block_pool.h"
#include "server/memory/locked_memory.h"
#include "server/replica/lease.h"

namespace pqsign {

// An enabled version that is ready for use. It holds one slot of the arena.
struct ResidentKey {
  bool Is(std::string_view name, uint32_t version) const {
    return (version == kNewestVersion ? is_newest : version == info.version) &&
           name == info.name;
  }

  KeyInfo info;
  bool is_newest;
  BlockPool::Block slot;
  KeyPair key;  // Lives in `slot`.
};

// Thread-safe, and to be called on LockedThreads only. Whoever reads a record
// or asks for a Resident must have a RootKey::Hold for as long as they keep it.
class Keyring {
 public:
  using Resident = std::shared_ptr<const ResidentKey>;

  // Lasts from finding or loading a key until the last use of it. Uses do not
  // nest.
  class Use {
   public:
    explicit Use(Keyring& keyring) : lock_(keyring.in_use_) {}

   private:
    absl::ReaderMutexLock lock_;
  };

  Keyring(DataFolder folder, LockedMemory& memory, Backend backend,
          bool allow_experimental);

  // A key whose algorithm fails this is described, but never made or loaded.
  // Any thread may call it.
  absl::Status CheckAllowed(const Algorithm& algorithm) const;

  // Never waits for the disk. Null unless Load has left the key in the cache.
  Resident FindResident(std::string_view name, uint32_t version);

  // Fails with FailedPrecondition unless that version is enabled.
  absl::StatusOr<Resident> Load(std::string_view name, uint32_t version);

  // From the store or, while that is away and the lease lasts, from the cache.
  // So a client that looks a key up before it signs outlasts an outage too.
  absl::StatusOr<KeyInfo> Describe(std::string_view name, uint32_t version);

  // Has the next use of `key` load it afresh.
  void Drop(const ResidentKey& key);

  // For after a change to the store. It waits for each Use to end, so when it
  // returns, no version of the key is in memory and none loaded before is at
  // work. Any thread may call these.
  void Forget(const absl::flat_hash_set<std::string>& names);
  void Forget(std::string_view name) {
    Forget(absl::flat_hash_set<std::string>{std::string(name)});
  }
  void ForgetAll();

  absl::StatusOr<KeyPair> Expand(const Algorithm& algorithm,
                                 const KeyForms& forms,
                                 const BlockPool::Block& slot);

  // Whether other daemons change the store too.
  bool has_replicas() const { return folder_.shared_store() != nullptr; }

  DataFolder& folder() { return folder_; }
  Lease& lease() { return lease_; }  // On what FindResident returns.
  Records& records() { return records_; }
  size_t resident_count() const { return cache_.size(); }

 private:
  DataFolder folder_;
  Records records_;
  LockedMemory& memory_;
  Backend backend_;
  bool allow_experimental_;
  Lease lease_;
  absl::Mutex in_use_;
  LruCache<ResidentKey> cache_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_KEYRING_H_
