// The audit log as the rest of the daemon sees it: entries go in from any
// thread, and share one sync with whatever else is waiting.

#ifndef PQSIGN_SERVER_AUDIT_LOG_H_
#define PQSIGN_SERVER_AUDIT_LOG_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/status.h"
#include "formats/audit/entry.h"
#include "prometheus/histogram.h"
#include "server/audit/denials.h"
#include "server/system/observer.h"

namespace pqsign {

class Journal;
class LockedMemory;
class LockedThread;
class Registry;

// Thread-safe.
class AuditLog {
 public:
  using Done = absl::AnyInvocable<void(absl::Status)>;

  // A disk that takes longer than `timeout` over one commit counts as stuck.
  AuditLog(Journal& journal, std::chrono::seconds timeout, LockedMemory& memory,
           Registry& registry);

  // Ends the log with a "stop" record and a checkpoint.
  ~AuditLog();

  // Calls `done` once, on any thread: when the record is on disk, or with
  // Unavailable as soon as the log is failing. The entry is then kept, and
  // written when the disk recovers; so ask Health before making work for it.
  void Append(AuditEntry entry, Done done);

  // Calls `done` in the same way, for all that has been appended so far.
  void Flush(Done done);

  // Appends `entry` and a checkpoint, and waits for the outcome.
  absl::Status AppendAndSign(AuditEntry entry);

  // Unavailable, with the cause, while records cannot be written.
  absl::Status Health() const;

  // Told of each change of Health.
  Observer& observer() { return observer_; }

  Denials& denials() { return denials_; }

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;

  // The two threads. The second never touches the disk, so it can answer for
  // the first when that is stuck.
  void Write();
  void Watch();

  void Enqueue(AuditEntry entry, Done done, bool sign_now);
  void Await(Lock lock, Done done);
  bool CheckpointIsDue() const;

  // Sets the health, and tells those whose wait that ends. Unlocks meanwhile.
  void Settle(Lock& lock, const absl::Status& outcome);

  void Export(Registry& registry);

  Journal& journal_;
  const std::chrono::seconds timeout_;
  prometheus::Histogram& commit_duration_;
  prometheus::Histogram& commit_size_;
  Denials denials_;
  std::atomic<uint64_t> last_seq_;
  std::atomic<bool> healthy_ = true;

  mutable std::mutex mutex_;
  std::condition_variable wake_writer_;
  std::condition_variable wake_watcher_;
  absl::Status health_;
  std::vector<AuditEntry> queued_;
  std::vector<Done> waiting_;     // For `queued_`.
  std::vector<Done> committing_;  // For the commit in progress.
  std::optional<Clock::time_point> commit_began_;
  Clock::time_point next_checkpoint_;
  bool owes_checkpoint_ = false;
  bool nudged_ = false;  // The writer has work, though nothing may be queued.
  bool stopping_ = false;

  Observer observer_;

  std::unique_ptr<LockedThread> writer_;
  std::thread watcher_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_AUDIT_LOG_H_
