// The grammar of `pqsign tls`, `audit` and `policy`, which need no daemon.

#ifndef PQSIGN_CLIENT_CLI_OFFLINE_GRAMMAR_H_
#define PQSIGN_CLIENT_CLI_OFFLINE_GRAMMAR_H_

#include <CLI/CLI.hpp>

#include "client/cli/audit.h"
#include "client/cli/grammar.h"
#include "client/cli/policy.h"
#include "client/cli/tls.h"
#include "client/connection_options.h"

namespace pqsign {

inline void AddTlsCommands(CLI::App& app, Commands& commands,
                           TlsArguments& tls) {
  const auto run = [](const ConnectionOptions& daemon, TlsArguments arguments) {
    if (arguments.dir.empty()) arguments.dir = daemon.tls_dir;
    return InitTls(arguments);
  };
  CLI::App& init =
      commands.Add(AddGroup(app, "tls", "Set up mutual TLS"), "init",
                   "Make certificates and a policy for a first client", run,
                   commands.daemon, tls);
  init.add_option("DIR", tls.dir, "Where to put them (default: --tls-dir)")
      ->check(NotEmpty());
  AddText(init, "--host", "NAME", tls.hosts,
          "A name or IP address of the daemon, besides localhost, 127.0.0.1 "
          "and ::1; may be repeated");
  AddNumber(init, "--days", tls.days, 1, 3650, "How long they last")
      ->capture_default_str();
}

inline void AddAuditCommands(CLI::App& app, Commands& commands,
                             AuditArguments& audit) {
  CLI::App& group = AddGroup(app, "audit", "Check and search the audit log");
  CLI::App& verify =
      commands.Add(group, "verify", "Check that a log has not been altered",
                   VerifyAudit, audit);
  CLI::App& who = commands.Add(
      group, "who", "Find a signature's record, by its first 32 bytes",
      FindWhoSigned, audit);
  CLI::App& show =
      commands.Add(group, "public-key", "Print the key that signs a log",
                   PrintAuditKey, audit);
  who.add_option("SIG", audit.signature_file, "The raw signature")->required();
  for (CLI::App* command : {&verify, &who, &show}) {
    command
        ->add_option("DIR", audit.folders,
                     "The audit folder of each replica, and any that "
                     "segments were moved to")
        ->required();
    KeepOperands(*command);
  }
  for (CLI::App* command : {&verify, &who}) {
    AddText(*command, "--public-key", "PEM", audit.public_key_files,
            "The keys that must have signed the logs, one for each; may be "
            "repeated");
  }
  AddText(verify, "--anchor", "SEQ:HASH", audit.anchors,
          "From an earlier run; shows whether a tail was cut, and lets older "
          "segments be absent; may be repeated");
}

inline void AddPolicyCommands(CLI::App& app, Commands& commands,
                              PolicyArguments& policy) {
  CLI::App& check = commands.Add(
      AddGroup(app, "policy", "Test access rules"), "check",
      "Check a policy, and explain a decision: exit status 1 is a denial",
      CheckPolicy, policy);
  check.add_option("FILE", policy.file, "The policy")->capture_default_str();
  CLI::Option* key =
      AddText(check, "--key", "NAME", policy.key, "The key to ask about");
  AddText(check, "--operation", "NAME", policy.operation, "What to do with it")
      ->capture_default_str()
      ->needs(key);
  CLI::App& caller = *check.add_option_group("Caller")->require_option(0, 1);
  AddText(caller, "--certificate", "FILE", policy.certificate_file,
          "A client certificate")
      ->needs(key);
  AddText(caller, "--token", "FILE", policy.token_file,
          "A token, whose signature is not checked")
      ->needs(key);
  AddText(caller, "--claim", "NAME=VALUE", policy.claims,
          "A claim of an imagined token; may be repeated")
      ->needs(key);
  AddText(caller, "--socket", "NAME", policy.socket,
          "The group socket's identity")
      ->needs(key);
}

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_OFFLINE_GRAMMAR_H_
