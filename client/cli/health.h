// pqsign health.

#ifndef PQSIGN_CLIENT_CLI_HEALTH_H_
#define PQSIGN_CLIENT_CLI_HEALTH_H_

#include "client/connection_options.h"
#include "client/program.h"

namespace pqsign {

Outcome ReportHealth(const ConnectionOptions& daemon);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_HEALTH_H_
