// pqsign-pkcs11-helper, which the PKCS #11 module starts.

#include <fcntl.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "absl/status/status_macros.h"
#include "client/connection_options.h"
#include "client/flags.h"
#include "client/pkcs11/relay.h"
#include "client/program.h"

int main(int argc, char** argv) {
  // The host's standard error may be closed, or a pipe that nobody reads.
  // Complaints must then neither land in a socket nor end the process.
  if (fcntl(STDERR_FILENO, F_GETFD) < 0) dup2(STDOUT_FILENO, STDERR_FILENO);
  std::signal(SIGPIPE, SIG_IGN);
  return pqsign::RunProgram([&]() -> pqsign::Outcome {
    CLI::App app("Serves the PKCS #11 module, which starts it when needed.",
                 "pqsign-pkcs11-helper");
    pqsign::ConnectionOptions daemon;
    pqsign::AddConnectionFlags(app, daemon);
    ABSL_ASSIGN_OR_RETURN(const bool proceed,
                          pqsign::ParseFlags(app, argc, argv));
    if (!proceed) return pqsign::Verdict::kSuccess;
    return pqsign::pkcs11::Relay(daemon);
  });
}
