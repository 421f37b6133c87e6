#include "client/cli/health.h"

#include <iostream>

#include "client/client.h"
#include "common/status_macros.h"

namespace pqsign {

Outcome ReportHealth(const ConnectionOptions& daemon) {
  PQSIGN_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  PQSIGN_RETURN_IF_ERROR(client.CheckHealth());
  std::cout << "SERVING\n";
  return Verdict::kSuccess;
}

}  // namespace pqsign
