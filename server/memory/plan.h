// How many threads and resident keys fit the limit on locked memory.

#ifndef PQSIGN_SERVER_MEMORY_PLAN_H_
#define PQSIGN_SERVER_MEMORY_PLAN_H_

#include <cstddef>
#include <optional>

#include "core/keys.h"

namespace pqsign {

struct MemoryPlan {
  // The core's needs, and room for the frames and thread-local data around it.
  static constexpr size_t kStackSize = kCoreStackSize + size_t{96} * 1024;
  static constexpr size_t kSlotSize = SigningKey::kStorageSize;

  // The most operations that a worker serves at once, and so the most keys that
  // it can keep in use after the cache has dropped them.
  static constexpr size_t kTurnSize = 32;

  static constexpr size_t kDefaultCachedKeys = 1024;
  static constexpr size_t kFewestCachedKeys = 16;

  // A worker for each CPU and the default cache, shrunk until they fit `limit`
  // bytes. A number that the operator chose is never changed, so the result
  // may not fit.
  static MemoryPlan Fit(size_t limit, size_t cpus,
                        std::optional<size_t> chosen_workers,
                        std::optional<size_t> chosen_cached_keys);

  // The workers that serve keys which must first be read from the store.
  size_t cold_workers() const { return (workers + 3) / 4; }

  // Besides the workers: the threads that write and read the store, the audit
  // log's writer, and the threads for the seal and for backups.
  size_t stacks() const { return workers + cold_workers() + 5; }

  // Besides the workers' keys: the root key, the audit log's key, a key that is
  // being made, one that is being described, the transport key and the shares
  // given so far.
  size_t slots() const {
    return cached_keys + (workers + cold_workers()) * kTurnSize + 6;
  }

  size_t locked_bytes() const;

  size_t workers;
  size_t cached_keys;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_MEMORY_PLAN_H_
