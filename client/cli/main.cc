// The grammar of pqsign's command line. Each group of commands does its work in
// a file of its own.

#include <CLI/CLI.hpp>
#include <cstdint>
#include <functional>
#include <iostream>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "client/cli/health.h"
#include "client/cli/key.h"
#include "client/cli/policy.h"
#include "client/cli/signature.h"
#include "client/cli/tls.h"
#include "client/connection_options.h"
#include "client/flags.h"
#include "client/program.h"

namespace pqsign {
namespace {

class CommandLine {
 public:
  CommandLine() {
    // Connection flags may come before or after a command.
    app_.require_subcommand(0, 1)->fallthrough();
    AddConnectionFlags(app_, daemon_);
    app_.footer(
        "Exit status: 0 on success, 1 if a signature does not verify, 2 on any "
        "other error.");
    AddKeyCommands(AddGroup("key", "Make, import and show keys"));
    AddSignCommand();
    AddVerifyCommand();
    AddCommand(app_, "health", "Check that the daemon is serving",
               [this] { return ReportHealth(daemon_); });
    AddTlsCommands(AddGroup("tls", "Set up mutual TLS"));
    AddPolicyCommands(AddGroup("policy", "Test access rules"));
  }

  Outcome Run(int argc, char** argv) {
    ABSL_ASSIGN_OR_RETURN(const bool proceed, ParseFlags(app_, argc, argv));
    if (!proceed) return Verdict::kSuccess;
    if (chosen_) return chosen_();
    std::cerr << app_.help();
    return absl::InvalidArgumentError("name one of these commands");
  }

 private:
  CLI::App& AddGroup(const std::string& name, const std::string& help) {
    return *app_.add_subcommand(name, help)->require_subcommand(0, 1);
  }

  CLI::App& AddCommand(CLI::App& parent, const std::string& name,
                       const std::string& help, std::function<Outcome()> run) {
    return *parent.add_subcommand(name, help)
                ->callback([this, run = std::move(run)] { chosen_ = run; });
  }

  static CLI::Option* AddVersion(CLI::App& command, uint32_t& version) {
    return command
        .add_option("--key-version", version,
                    "The key's version (default: the newest)")
        ->type_name("N");
  }

  void AddKeyCommands(CLI::App& group) {
    CLI::App& create =
        AddCommand(group, "create", "Make a key inside the daemon",
                   [this] { return CreateKey(daemon_, key_); });
    CLI::App& import_key =
        AddCommand(group, "import", "Give the daemon a key made elsewhere",
                   [this] { return ImportKey(daemon_, key_); });
    CLI::App& show =
        AddCommand(group, "public", "Print a public key as PEM",
                   [this] { return PrintPublicKey(daemon_, key_); });
    AddCommand(group, "list", "List the keys",
               [this] { return ListKeys(daemon_); });

    for (CLI::App* command : {&create, &import_key, &show}) {
      command->add_option("NAME", key_.name, "The key's name")
          ->required()
          ->check(Ascii());
    }
    create
        .add_option("--algorithm", key_.algorithm,
                    "ML-DSA-44, ML-DSA-65 (the default) or ML-DSA-87")
        ->type_name("ALG")
        ->check(Ascii());
    import_key
        .add_option("FILE", key_.file,
                    "A PKCS#8 key, PEM or DER; - is standard input")
        ->required();
    for (CLI::App* command : {&create, &import_key}) {
      command->add_flag("--allow-deterministic", key_.allow_deterministic,
                        "Allow sign --deterministic, which invites fault "
                        "attacks");
    }
    AddVersion(show, key_.version);
  }

  CLI::Option* AddKeyName(CLI::App& command) {
    return command.add_option("--key", signature_.key, "A key in the daemon")
        ->type_name("NAME")
        ->check(Ascii());
  }

  void AddMessage(CLI::App& command) {
    command
        .add_option("FILE", signature_.file,
                    "The message, of any size; - is standard input")
        ->required();
    command.add_option("--context", signature_.context,
                       "Up to 255 bytes that signer and verifier agree on");
  }

  void AddSignCommand() {
    CLI::App& sign = AddCommand(app_, "sign", "Sign a file", [this] {
      return SignFile(daemon_, signature_);
    });
    AddKeyName(sign)->required();
    AddVersion(sign, signature_.version);
    AddMessage(sign);
    sign.add_option("-o,--output", signature_.signature_file,
                    "For the raw signature (default: FILE.sig, or standard "
                    "output if FILE is -)")
        ->type_name("SIG");
    sign.add_flag("--deterministic", signature_.deterministic,
                  "Use no fresh randomness, if the key allows it");
  }

  void AddVerifyCommand() {
    CLI::App& verify =
        AddCommand(app_, "verify", "Check a file's signature",
                   [this] { return VerifyFile(daemon_, signature_); });
    CLI::App& signer = *verify.add_option_group("Signer")->require_option(1);
    AddVersion(verify, signature_.version)->needs(AddKeyName(signer));
    signer
        .add_option("--public-key", signature_.public_key_file,
                    "A public key or certificate, PEM or DER; needs no daemon")
        ->type_name("PEM");
    AddMessage(verify);
    verify
        .add_option("--signature", signature_.signature_file,
                    "The raw signature (default: FILE.sig)")
        ->type_name("SIG");
  }

  void AddPolicyCommands(CLI::App& group) {
    CLI::App& check = AddCommand(
        group, "check",
        "Check a policy, and explain a decision: exit status 1 is a denial",
        [this] { return CheckPolicy(policy_); });
    check.add_option("FILE", policy_.file, "The policy")->capture_default_str();
    CLI::Option* key =
        check.add_option("--key", policy_.key, "The key to ask about")
            ->type_name("NAME");
    check.add_option("--operation", policy_.operation, "What to do with it")
        ->type_name("NAME")
        ->capture_default_str()
        ->needs(key);
    CLI::App& caller = *check.add_option_group("Caller")->require_option(0, 1);
    caller
        .add_option("--certificate", policy_.certificate_file,
                    "A client certificate")
        ->type_name("FILE")
        ->needs(key);
    caller
        .add_option("--token", policy_.token_file,
                    "A token, whose signature is not checked")
        ->type_name("FILE")
        ->needs(key);
    caller
        .add_option("--claim", policy_.claims,
                    "A claim of an imagined token; may be repeated")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false)
        ->needs(key);
    caller
        .add_option("--socket", policy_.socket, "The group socket's identity")
        ->type_name("NAME")
        ->needs(key);
  }

  void AddTlsCommands(CLI::App& group) {
    CLI::App& init =
        AddCommand(group, "init",
                   "Make certificates and a policy for a first client", [this] {
                     if (tls_.dir.empty()) tls_.dir = daemon_.tls_dir;
                     return InitTls(tls_);
                   });
    init.add_option("DIR", tls_.dir, "Where to put them (default: --tls-dir)");
    init.add_option("--host", tls_.hosts,
                    "A name or IP address of the daemon, besides localhost, "
                    "127.0.0.1 and ::1; may be repeated")
        ->type_name("NAME")
        ->allow_extra_args(false);
    init.add_option("--days", tls_.days, "How long they last")
        ->type_name("N")
        ->check(Between(1, 3650))
        ->capture_default_str();
  }

  CLI::App app_{"Signs and verifies with ML-DSA keys that pqsignd holds.",
                "pqsign"};
  ConnectionOptions daemon_;
  KeyArguments key_;
  SignatureArguments signature_;
  TlsArguments tls_;
  PolicyArguments policy_;
  std::function<Outcome()> chosen_;
};

}  // namespace
}  // namespace pqsign

int main(int argc, char** argv) {
  return pqsign::RunProgram(
      [&] { return pqsign::CommandLine().Run(argc, argv); });
}
