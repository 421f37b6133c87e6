// How long the daemon may go on trusting the keys that it has cached.

#ifndef PQSIGN_SERVER_REPLICA_LEASE_H_
#define PQSIGN_SERVER_REPLICA_LEASE_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <thread>

#include "absl/status/status.h"
#include "server/system/observer.h"

namespace pqsign {

// A lone daemon makes every change itself, so its lease has no end. A replica's
// does, from the first call of RunUntil. Thread-safe.
class Lease {
 public:
  using Time = std::chrono::nanoseconds;

  // Since boot. It goes on while the machine is suspended, and cannot be set.
  static Time Now();

  // For one thread.
  void RunUntil(Time end);

  // Fails with Unavailable once it has run out.
  absl::Status Check() const;
  Time remaining() const;

  // Told whenever the result of Check changes.
  Observer& observer() { return observer_; }

 private:
  void Watch(const std::stop_token& stop);

  std::atomic<Time> end_ = Time::max();
  Observer observer_;
  std::mutex mutex_;
  std::condition_variable_any renewed_;
  std::jthread watcher_;  // Last, so that it stops first.
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_REPLICA_LEASE_H_
