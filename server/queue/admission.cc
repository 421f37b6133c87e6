#include "server/queue/admission.h"

#include <cstddef>
#include <mutex>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/queue/caller.h"

namespace pqsign {

absl::StatusOr<Admission::Ticket> Admission::Admit(Flow flow, size_t bytes) {
  const std::scoped_lock lock(mutex_);
  Account& account = accounts_[static_cast<size_t>(flow.lane)];
  const auto own = account.by_connection.try_emplace(flow.connection, 0).first;
  if (own->second + bytes > bytes_per_lane_ - account.total) {
    if (own->second == 0) account.by_connection.erase(own);
    return absl::ResourceExhaustedError(
        "the daemon is overloaded: this connection's share of pending work is "
        "full. Retry with backoff");
  }
  own->second += bytes;
  account.total += bytes;
  return Ticket(this, flow, bytes);
}

void Admission::Release(Flow flow, size_t bytes) {
  const std::scoped_lock lock(mutex_);
  Account& account = accounts_[static_cast<size_t>(flow.lane)];
  account.total -= bytes;
  size_t& own = account.by_connection[flow.connection];
  own -= bytes;
  if (own == 0) account.by_connection.erase(flow.connection);
}

size_t Admission::held(Lane lane) const {
  const std::scoped_lock lock(mutex_);
  return accounts_[static_cast<size_t>(lane)].total;
}

}  // namespace pqsign
