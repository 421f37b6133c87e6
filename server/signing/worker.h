// One signing thread's loop, and what all of them share.

#ifndef PQSIGN_SERVER_SIGNING_WORKER_H_
#define PQSIGN_SERVER_SIGNING_WORKER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/backend.h"
#include "core/kem.h"
#include "core/keys.h"
#include "core/signature.h"
#include "server/keys/keyring.h"
#include "server/keys/lru_cache.h"
#include "server/metrics/registry.h"
#include "server/queue/fair_queue.h"
#include "server/signing/task.h"
#include "server/signing/worker_metrics.h"

namespace pqsign {

// One that a caller sent.
struct PublicKey {
  const Algorithm* algorithm;
  std::variant<VerifyingKey, EncapsulationKey> key;
};

struct Workshop {
  Workshop(Keyring& keyring, Backend backend, size_t cached_public_keys,
           Registry& registry);

  Keyring& keyring;
  Backend backend;
  LruCache<PublicKey> public_keys;  // By encoding.
  FairQueue<Operation*> queue;
  FairQueue<Operation*> cold_queue;
};

class Worker {
 public:
  // A worker for resident keys never waits for the disk. It hands an operation
  // whose key is not in the cache to a worker for cold keys, which loads the
  // key and does the rest itself. So nothing that is queued holds a slot.
  enum class Role : uint8_t { kResidentKeys, kColdKeys };

  Worker(Workshop& workshop, Role role, Registry& registry);

  // Serves turns until its queue is closed. Must run on a LockedThread.
  void Run();

 private:
  void Serve(std::span<Operation* const> turn);

  void PrepareAll(std::span<Operation* const> turn,
                  const absl::Status& keys_usable);

  // Adds `operation` to the jobs, or marks it as needing the store. Steps that
  // share no lanes, which are hashing and the KEMs', are done on the spot.
  absl::Status Prepare(Operation& operation);
  absl::Status PrepareWithKey(Operation& operation, const ResidentKey& key);
  absl::Status PrepareWithPublicKey(Operation& operation);
  absl::Status VerifyWithEachVersion(Operation& operation);
  bool HasTriedForLong() const;
  void AddVerifyJob(Operation& operation, const VerifyingKey& key);
  absl::Status RunKemStep(const EncapsulateStep& step,
                          const EncapsulationKey& key);
  absl::Status RunKemStep(const DecapsulateStep& step,
                          const DecapsulationKey& key);

  // Holds the key until the turn ends. A worker for resident keys never fails,
  // and returns null for one that is not in the cache.
  absl::StatusOr<const ResidentKey*> HoldStoredKey(const Operation& operation);

  absl::StatusOr<LruCache<PublicKey>::Pointer> FindPublicKey(
      const Algorithm& algorithm, ByteView encoded);

  void RunJobs(Task::Clock::time_point start);
  void CheckSignatures();

  Workshop& workshop_;
  const Role role_;
  WorkerMetrics metrics_;

  // The state of one turn, kept here so that its memory is reused.
  std::vector<Keyring::Resident> stored_keys_;
  std::vector<LruCache<PublicKey>::Pointer> public_keys_;
  std::vector<SignJob> sign_jobs_;
  std::vector<Operation*> signing_;  // Matches `sign_jobs_`.
  std::vector<VerifyJob> verify_jobs_;
  std::vector<Operation*> verifying_;  // Matches `verify_jobs_`.
  // The places in `sign_jobs_` of the keys that verify after signing.
  std::vector<std::pair<size_t, const ResidentKey*>> to_check_;
  // Set once the turn has begun to try a key's versions.
  std::optional<Task::Clock::time_point> try_until_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_SIGNING_WORKER_H_
