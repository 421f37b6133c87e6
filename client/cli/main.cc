// Puts pqsign's command line together, and runs the command that it names.

#include <CLI/CLI.hpp>
#include <iostream>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "client/cli/algorithms.h"
#include "client/cli/grammar.h"
#include "client/cli/health.h"
#include "client/cli/key_grammar.h"
#include "client/cli/offline_grammar.h"
#include "client/cli/pki_grammar.h"
#include "client/cli/seal_grammar.h"
#include "client/flags.h"
#include "client/program.h"

namespace pqsign {
namespace {

// What parsing fills in.
struct Arguments {
  KeyArguments key;
  SignatureArguments signature;
  CertArguments cert;
  CmsArguments cms;
  GitArguments git;
  JwsArguments jws;
  KemArguments kem;
  bool live = false;
  SealArguments seal;
  TlsArguments tls;
  AuditArguments audit;
  PolicyArguments policy;
};

void AddCommands(CLI::App& app, Commands& commands, Arguments& arguments) {
  AddKeyCommands(app, commands, arguments.key);
  AddSignatureCommands(app, commands, arguments.signature);
  AddCertCommands(app, commands, arguments.cert);
  AddCmsCommands(app, commands, arguments.cms);
  AddGitCommand(app, commands, arguments.git);
  AddJwsCommands(app, commands, arguments.jws);
  AddKemCommands(app, commands, arguments.kem);
  commands.Add(app, "algorithms", "List the algorithms, and what each can do",
               ListAlgorithms, commands.daemon);
  commands
      .Add(app, "health", "Check that the daemon is serving", ReportHealth,
           commands.daemon, arguments.live)
      .add_flag("--live", arguments.live,
                "Only that it is running: it may be sealed, or not ready");
  AddSealCommands(app, commands, arguments.seal);
  AddTlsCommands(app, commands, arguments.tls);
  AddAuditCommands(app, commands, arguments.audit);
  AddPolicyCommands(app, commands, arguments.policy);
}

Outcome Run(int argc, char** argv) {
  Commands commands;
  Arguments arguments;
  CLI::App app("Signs and verifies with post-quantum keys that pqsignd holds.",
               "pqsign");
  // Connection flags may come before or after a command.
  app.require_subcommand(0, 1)->fallthrough();
  AddConnectionFlags(app, commands.daemon);
  app.footer(
      "Exit status: 0 on success, 1 if a signature or a log does not verify, "
      "2 on any other error.");
  AddCommands(app, commands, arguments);

  auto words = WithGitCommand(argc, argv);
  ABSL_ASSIGN_OR_RETURN(const bool proceed,
                        ParseFlags(app, std::ssize(words), words.data()));
  if (!proceed) return Verdict::kSuccess;
  if (commands.chosen) return commands.chosen();
  std::cerr << app.help();
  return absl::InvalidArgumentError("name one of these commands");
}

}  // namespace
}  // namespace pqsign

int main(int argc, char** argv) {
  return pqsign::RunProgram([&] { return pqsign::Run(argc, argv); });
}
