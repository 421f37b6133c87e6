// A rule's rate limit.

#ifndef PQSIGN_SERVER_ACCESS_RATE_LIMITER_H_
#define PQSIGN_SERVER_ACCESS_RATE_LIMITER_H_

#include <algorithm>
#include <atomic>
#include <chrono>

#include "policy/policy.h"

namespace pqsign {

// A bucket that holds one period's count, starts full and refills evenly. All
// that it keeps is the time at which it will be full again. Thread-safe.
class RateLimiter {
 public:
  using Clock = std::chrono::steady_clock;

  explicit RateLimiter(const Rate& rate)
      : cost_(Clock::duration(rate.period) / rate.count),
        capacity_(cost_ * rate.count) {}

  bool Take(Clock::time_point now) {
    Clock::time_point full = full_.load();
    Clock::time_point later;
    do {
      later = std::max(full, now) + cost_;
      if (later - now > capacity_) return false;
    } while (!full_.compare_exchange_weak(full, later));
    return true;
  }

 private:
  const Clock::duration cost_;
  const Clock::duration capacity_;
  std::atomic<Clock::time_point> full_ = Clock::time_point::min();
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_ACCESS_RATE_LIMITER_H_
