// Bounds the memory of the calls in progress, and so every queue behind them.

#ifndef PQSIGN_SERVER_QUEUE_ADMISSION_H_
#define PQSIGN_SERVER_QUEUE_ADMISSION_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "server/queue/caller.h"

namespace pqsign {

// A call is admitted if its flow would then hold no more than is free now. So
// one flooding connection settles at half of its lane, n of them at n / (n +
// 1), and a modest caller still finds room. Thread-safe.
class Admission {
 public:
  // Holds its bytes until it is destroyed.
  class Ticket {
   public:
    Ticket(Ticket&& other) noexcept
        : admission_(std::exchange(other.admission_, nullptr)),
          flow_(other.flow_),
          bytes_(other.bytes_) {}
    ~Ticket() {
      if (admission_ != nullptr) admission_->Release(flow_, bytes_);
    }

   private:
    friend class Admission;

    Ticket(Admission* admission, Flow flow, size_t bytes)
        : admission_(admission), flow_(flow), bytes_(bytes) {}

    Admission* admission_;
    Flow flow_;
    size_t bytes_;
  };

  explicit Admission(size_t bytes_per_lane) : bytes_per_lane_(bytes_per_lane) {}

  // Never waits: fails with ResourceExhausted.
  absl::StatusOr<Ticket> Admit(Flow flow, size_t bytes);

  size_t bytes_per_lane() const { return bytes_per_lane_; }
  size_t held(Lane lane) const;

 private:
  struct Account {
    size_t total = 0;
    absl::flat_hash_map<uintptr_t, size_t> by_connection;
  };

  void Release(Flow flow, size_t bytes);

  const size_t bytes_per_lane_;
  mutable std::mutex mutex_;
  std::array<Account, kLaneNames.size()> accounts_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_QUEUE_ADMISSION_H_
