// pqsign algorithms.

#ifndef PQSIGN_CLIENT_CLI_ALGORITHMS_H_
#define PQSIGN_CLIENT_CLI_ALGORITHMS_H_

#include "client/connection_options.h"
#include "client/program.h"

namespace pqsign {

Outcome ListAlgorithms(const ConnectionOptions& daemon);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_ALGORITHMS_H_
