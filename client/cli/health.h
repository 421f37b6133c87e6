// pqsign health.

#ifndef PQSIGN_CLIENT_CLI_HEALTH_H_
#define PQSIGN_CLIENT_CLI_HEALTH_H_

#include "client/connection_options.h"
#include "client/program.h"

namespace pqsign {

// With `live`, the daemon need not be ready.
Outcome ReportHealth(const ConnectionOptions& daemon, bool live);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_HEALTH_H_
