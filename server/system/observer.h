#ifndef PQSIGN_SERVER_SYSTEM_OBSERVER_H_
#define PQSIGN_SERVER_SYSTEM_OBSERVER_H_

#include <functional>
#include <mutex>
#include <utility>

namespace pqsign {

// The one party, if any, that is told of a change. Thread-safe.
class Observer {
 public:
  // Calls `changed` now, and at each Notify until it is replaced. Once this has
  // returned, the one before is not running.
  void Set(std::function<void()> changed) {
    const std::scoped_lock lock(mutex_);
    changed_ = std::move(changed);
    if (changed_) changed_();
  }

  void Notify() {
    const std::scoped_lock lock(mutex_);
    if (changed_) changed_();
  }

 private:
  std::mutex mutex_;
  std::function<void()> changed_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_SYSTEM_OBSERVER_H_
