// The X-Wing key to which callers encrypt seal keys, shares and recovery keys.
// gRPC does not wipe its buffers, so none may cross it in the clear.

#ifndef PQSIGN_SERVER_CUSTODY_TRANSPORT_KEY_H_
#define PQSIGN_SERVER_CUSTODY_TRANSPORT_KEY_H_

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "core/kem.h"
#include "formats/custody.h"
#include "server/memory/block_pool.h"
#include "server/memory/locked_memory.h"

namespace pqsign {

// It is made on first use, and never stored. Thread-safe, and to be called on
// LockedThreads only.
class TransportKey {
 public:
  explicit TransportKey(LockedMemory& memory) : slot_(memory.TakeSlot()) {}

  std::string PublicKey();

  // Fails with InvalidArgument.
  absl::Status Open(std::string_view label, std::string_view envelope,
                    CustodySecret secret);

  // Makes every envelope so far useless, wherever a copy of it lies.
  void Discard();

 private:
  const DecapsulationKey& Current();

  std::mutex mutex_;
  BlockPool::Block slot_;
  std::optional<DecapsulationKey> key_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_CUSTODY_TRANSPORT_KEY_H_
