// Keeps a replica in step with what the others do to the store.

#ifndef PQSIGN_SERVER_REPLICA_FOLLOWER_H_
#define PQSIGN_SERVER_REPLICA_FOLLOWER_H_

#include <atomic>
#include <chrono>
#include <thread>

#include "absl/status/status.h"
#include "server/custody/custodian.h"
#include "server/keys/keyring.h"
#include "server/keys/postgres_store.h"
#include "server/metrics/registry.h"

namespace pqsign {

// It polls. The answer that renews the lease is then the very one that lists
// the changes, so no lease rests on a notice that might have been lost.
class Follower {
 public:
  // Polls once before it returns, and from then on in a thread of its own.
  Follower(PostgresStore& store, Keyring& keyring, Custodian& custodian,
           std::chrono::seconds lease, Registry& registry);

 private:
  void Poll();
  absl::Status CatchUp();

  PostgresStore& store_;
  Keyring& keyring_;
  Custodian& custodian_;
  const std::chrono::seconds lease_;
  std::atomic<bool> in_touch_ = true;
  std::jthread thread_;  // Last, so that it stops first.
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_REPLICA_FOLLOWER_H_
