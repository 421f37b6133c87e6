// `pqsign git`: what git asks of its gpg.x509.program. git cannot pass flags of
// ours, so the settings are in its configuration, under `pqsign`.

#ifndef PQSIGN_CLIENT_CLI_GIT_H_
#define PQSIGN_CLIENT_CLI_GIT_H_

#include <string>
#include <vector>

#include "client/connection_options.h"
#include "client/program.h"

namespace pqsign {

struct GitArguments {
  int status_fd = 2;
  std::string key;             // To sign with, or else:
  std::string signature_file;  // To verify.
};

// git runs its program with no command, and with --status-fd first. This puts
// `git` before such arguments, and leaves any others as they are.
std::vector<char*> WithGitCommand(int argc, char** argv);

Outcome AnswerGit(const ConnectionOptions& daemon,
                  const GitArguments& arguments);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_GIT_H_
