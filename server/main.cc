// pqsignd: the signing daemon.

#include <cstdlib>
#include <iostream>
#include <optional>

#include "absl/base/log_severity.h"
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "server/config/config.h"
#include "server/config/flags.h"
#include "server/daemon.h"

namespace pqsign {
namespace {

absl::Status Main(int argc, const char* const* argv) {
  ABSL_ASSIGN_OR_RETURN(const std::optional<Config> config,
                        ParseFlags(argc, argv));
  return config ? RunDaemon(*config) : absl::OkStatus();
}

}  // namespace
}  // namespace pqsign

int main(int argc, char** argv) {
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kInfo);
  const absl::Status status = pqsign::Main(argc, argv);
  if (status.ok()) return EXIT_SUCCESS;
  std::cerr << "pqsignd: " << status.message() << "\n";
  return EXIT_FAILURE;
}
