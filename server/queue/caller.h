// Who is waiting for a piece of work.

#ifndef PQSIGN_SERVER_QUEUE_CALLER_H_
#define PQSIGN_SERVER_QUEUE_CALLER_H_

#include <array>
#include <cstdint>
#include <string_view>

#include "absl/status/status.h"

namespace pqsign {

struct Identity;  // In server/access/identity.h.

// Each lane has its own memory budget and its own turns with the workers, so no
// amount of bulk work can crowd out single calls.
enum class Lane : uint8_t { kUnary, kBulk };

// Indexed by Lane.
inline constexpr std::array<std::string_view, 2> kLaneNames = {"unary", "bulk"};

// The unit of fairness: what one connection sends down one lane.
struct Flow {
  uintptr_t connection = 0;
  Lane lane = Lane::kUnary;
};

class Caller {
 public:
  virtual Flow flow() const = 0;
  virtual const Identity& identity() const = 0;

  // Fails with DeadlineExceeded or Cancelled once no one wants the answer.
  virtual absl::Status StillWaiting() const = 0;

 protected:
  ~Caller() = default;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_QUEUE_CALLER_H_
