#include "server/replica/lease.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

#include "absl/log/log.h"
#include "absl/status/status.h"

namespace pqsign {

Lease::Time Lease::Now() {
  timespec now;
  clock_gettime(CLOCK_BOOTTIME, &now);
  return std::chrono::seconds(now.tv_sec) + Time(now.tv_nsec);
}

void Lease::RunUntil(Time end) {
  const std::scoped_lock lock(mutex_);
  const bool had_run_out = !Check().ok();
  end_ = end;
  if (had_run_out) renewed_.notify_one();
  if (!watcher_.joinable()) {
    watcher_ = std::jthread(std::bind_front(&Lease::Watch, this));
  }
}

absl::Status Lease::Check() const {
  if (end_.load() == Time::max() || remaining() > Time::zero()) {
    return absl::OkStatus();
  }
  return absl::UnavailableError(
      "this replica has not heard from the database within its lease, so it "
      "cannot know which keys are in force");
}

Lease::Time Lease::remaining() const {
  return std::max(end_.load() - Now(), Time::zero());
}

// It has a thread to itself, because the one that renews may be stuck waiting
// for the database just as the lease ends.
void Lease::Watch(const std::stop_token& stop) {
  const auto holds = [this] { return Check().ok(); };
  for (bool held = true; !stop.stop_requested();) {
    if (held != holds()) {
      held = !held;
      LOG_IF(ERROR, !held) << "The lease has run out: no stored key is used";
      LOG_IF(INFO, held) << "The lease is renewed";
      observer_.Notify();
    }
    std::unique_lock lock(mutex_);
    if (held) {
      renewed_.wait_for(lock, stop, remaining(), [] { return false; });
    } else {
      renewed_.wait(lock, stop, holds);
    }
  }
}

}  // namespace pqsign
