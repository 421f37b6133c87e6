#include "client/cli/health.h"

#include <iostream>

#include "absl/status/status_macros.h"
#include "client/client.h"

namespace pqsign {

Outcome ReportHealth(const ConnectionOptions& daemon, bool live) {
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  ABSL_RETURN_IF_ERROR(live ? client.CheckLiveness() : client.CheckHealth());
  std::cout << (live ? "LIVE\n" : "SERVING\n");
  return Verdict::kSuccess;
}

}  // namespace pqsign
