// The root key's place in the arena, and so whether the daemon is sealed.

#ifndef PQSIGN_SERVER_KEYS_ROOT_KEY_H_
#define PQSIGN_SERVER_KEYS_ROOT_KEY_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/keys/seal.h"
#include "server/memory/block_pool.h"
#include "server/memory/locked_memory.h"

namespace pqsign {

// It starts sealed. Thread-safe.
class RootKey {
  struct Release {
    void operator()(RootKey* root) const;
  };

 public:
  // Keeps the daemon unsealed. Whatever uses the root key, or a secret that
  // came from under it, has one meanwhile. Holds may nest.
  using Hold = std::unique_ptr<RootKey, Release>;

  using Watcher = absl::AnyInvocable<void(bool sealed)>;
  using Loader = absl::AnyInvocable<absl::Status(SealingKey)>;

  explicit RootKey(LockedMemory& memory) : slot_(memory.TakeSlot()) {}

  // Fails with Unavailable once sealing has begun. Long work asks now and then.
  absl::Status CheckUnsealed() const;
  bool sealed() const { return (state_ & kSealed) != 0; }

  // Never waits, and fails as CheckUnsealed does.
  absl::StatusOr<Hold> Use();

  // Only during a Hold.
  SealingKey key() const;

  // Calls `watcher` now, and after each change, which it must not outlive. On
  // sealing it is called when the last Hold has gone, and must wipe whatever it
  // keeps from under the root key.
  void Watch(Watcher watcher);

  // Has `loader` open a secret of its own: now, if the daemon is unsealed, and
  // before each unsealing, which fails if it does. Must run on a LockedThread.
  absl::Status Require(Loader loader);

  // These two run on a LockedThread that has no Hold, and do nothing if the
  // state is so already. Seal waits for the holds that are out.
  absl::Status Unseal(SealingKey key);
  void Seal();

 private:
  static constexpr uint32_t kSealed = 1U << 31;

  BlockPool::Block slot_;
  std::atomic<uint32_t> state_ = kSealed;  // Plus the number of holds.
  std::mutex change_mutex_;
  std::vector<Watcher> watchers_;
  std::vector<Loader> loaders_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_ROOT_KEY_H_
