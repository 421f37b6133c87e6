// Makes a workload's calls through gRPC's callback API, without waiting.

#ifndef PQSIGN_CLIENT_LOAD_CALLER_H_
#define PQSIGN_CLIENT_LOAD_CALLER_H_

#include <functional>
#include <memory>

#include "absl/status/statusor.h"
#include "client/load/settings.h"
#include "client/load/tally.h"

namespace pqsign::load {

struct Reply {
  Operation operation;
  Clock::time_point arrival;
  Counts counts;
};

// Thread-safe. It must outlive its calls.
class Caller {
 public:
  using Done = std::function<void(const Reply&)>;

  // Returns with the workload prepared and every connection open.
  static absl::StatusOr<std::unique_ptr<Caller>> Create(
      const Settings& settings);

  virtual ~Caller() = default;

  // Sends the next call. `done` runs once, on one of gRPC's threads.
  virtual void Send(Done done) = 0;
};

}  // namespace pqsign::load

#endif  // PQSIGN_CLIENT_LOAD_CALLER_H_
