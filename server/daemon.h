#ifndef PQSIGN_SERVER_DAEMON_H_
#define PQSIGN_SERVER_DAEMON_H_

#include "absl/status/status.h"
#include "server/config/config.h"

namespace pqsign {

// Starts every part in order, serves until SIGTERM or SIGINT, then drains and
// wipes. Fails only if it cannot start. The process must have one thread.
absl::Status RunDaemon(const Config& config);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_DAEMON_H_
