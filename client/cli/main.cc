// The grammar of pqsign's command line. Each group of commands does its work in
// a file of its own.

#include <CLI/CLI.hpp>
#include <array>
#include <cstdint>
#include <functional>
#include <iostream>
#include <optional>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "client/cli/algorithms.h"
#include "client/cli/audit.h"
#include "client/cli/health.h"
#include "client/cli/kem.h"
#include "client/cli/key.h"
#include "client/cli/key_file.h"
#include "client/cli/pki_grammar.h"
#include "client/cli/policy.h"
#include "client/cli/seal.h"
#include "client/cli/seal_grammar.h"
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
        "Exit status: 0 on success, 1 if a signature or a log does not verify, "
        "2 on any other error.");
    AddKeyCommands(AddGroup("key", "Make, show, rotate and retire keys"));
    AddSignCommand();
    AddVerifyCommand();
    pki_.AddTo(app_);
    AddKemCommands();
    AddCommand(app_, "algorithms", "List the algorithms, and what each can do",
               [this] { return ListAlgorithms(daemon_); });
    AddCommand(app_, "health", "Check that the daemon is serving",
               [this] { return ReportHealth(daemon_, live_); })
        .add_flag("--live", live_,
                  "Only that it is running: it may be sealed, or not ready");
    AddSealCommands(app_, daemon_, seal_, chosen_);
    AddTlsCommands(AddGroup("tls", "Set up mutual TLS"));
    AddAuditCommands(AddGroup("audit", "Check and search the audit log"));
    AddPolicyCommands(AddGroup("policy", "Test access rules"));
  }

  Outcome Run(int argc, char** argv) {
    auto words = WithGitCommand(argc, argv);
    ABSL_ASSIGN_OR_RETURN(const bool proceed,
                          ParseFlags(app_, std::ssize(words), words.data()));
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

  static CLI::Option* AddAlgorithm(CLI::App& command, KeyFile& file,
                                   const std::string& help) {
    return command.add_option("--algorithm", file.algorithm, help)
        ->type_name("ALG")
        ->check(Ascii());
  }

  // Returns the two flags that say how to read a key file.
  static std::array<CLI::Option*, 2> AddKeyFormat(CLI::App& command,
                                                  KeyFile& file) {
    return {AddAlgorithm(command, file, "The algorithm of a raw key"),
            command.add_flag("--raw", file.raw,
                             "The key is bare bytes, not PEM or DER")};
  }

  static CLI::Option* AddKeyName(CLI::App& command, std::string& name) {
    return command.add_option("--key", name, "A key in the daemon")
        ->type_name("NAME")
        ->check(Ascii());
  }

  // --key or --public-key, of which it returns the second.
  static CLI::Option* AddEitherKey(CLI::App& command, auto& arguments) {
    CLI::App& either = *command.add_option_group("Key")->require_option(1);
    AddVersion(command, arguments.version)
        ->needs(AddKeyName(either, arguments.key));
    CLI::Option* public_key =
        either
            .add_option("--public-key", arguments.public_key.path,
                        "A public key or certificate; needs no daemon")
            ->type_name("PEM")
            ->check([](const std::string& path) {
              return path.empty() ? "the file's name is empty" : "";
            });
    for (CLI::Option* flag : AddKeyFormat(command, arguments.public_key)) {
      flag->needs(public_key);
    }
    return public_key;
  }

  CLI::App& AddKeyCommand(CLI::App& group, const std::string& name,
                          const std::string& help, decltype(&CreateKey) run) {
    CLI::App& command = AddCommand(group, name, help,
                                   [this, run] { return run(daemon_, key_); });
    command.add_option("NAME", key_.name, "The key's name")
        ->required()
        ->check(Ascii());
    return command;
  }

  void AddLifeCycleCommands(CLI::App& group) {
    AddKeyCommand(group, "versions", "List a key's versions", ListKeyVersions);
    AddKeyCommand(group, "rotate", "Make a new version", RotateKey)
        .add_option("--from-version", key_.version,
                    "Fail unless this is the newest, so a retry is safe")
        ->type_name("N");
    for (CLI::App* command : {
             &AddKeyCommand(group, "disable", "Take a key out of force",
                            DisableKey),
             &AddKeyCommand(group, "enable", "Put it back in force", EnableKey),
             &AddKeyCommand(group, "destroy",
                            "Destroy it, after the daemon's delay", DestroyKey),
             &AddKeyCommand(group, "cancel-destruction",
                            "Undo that within the delay", CancelDestruction),
         }) {
      // An unset variable in a script must not come to mean the whole key.
      AddVersion(*command, key_.version)
          ->description("One version (default: the whole key)")
          ->check(Between(1, UINT32_MAX));
    }
  }

  // Unlike an optional that CLI11 fills in, it tells "" from no flag at all.
  static void AddContext(CLI::App& command, std::optional<std::string>& context,
                         const std::string& help) {
    command.add_option_function<std::string>(
        "--context", [&context](const std::string& text) { context = text; },
        help);
  }

  void AddKeyCommands(CLI::App& group) {
    CLI::App& create = AddKeyCommand(group, "create",
                                     "Make a key inside the daemon", CreateKey);
    CLI::App& import_key = AddKeyCommand(
        group, "import", "Give the daemon a key made elsewhere", ImportKey);
    CLI::App& show = AddKeyCommand(group, "public", "Print a public key as PEM",
                                   PrintPublicKey);
    AddCommand(group, "list", "List the keys",
               [this] { return ListKeys(daemon_); });
    AddLifeCycleCommands(group);

    AddAlgorithm(create, key_.file,
                 "One from `pqsign algorithms` (default: ML-DSA-65)");
    AddKeyFormat(import_key, key_.file);
    show.add_flag("--raw", key_.file.raw, "Print the bare bytes, not PEM");
    import_key
        .add_option(
            "FILE", key_.file.path,
            "A PKCS#8 key, PEM or DER, or a raw one; - is standard input")
        ->required();
    for (CLI::App* command : {&create, &import_key}) {
      command->add_flag("--allow-deterministic",
                        key_.settings.allow_deterministic,
                        "Allow sign --deterministic, which invites fault "
                        "attacks");
      command->add_flag(
          "--verify-after-sign", key_.settings.verify_after_sign,
          "Have the daemon check each signature before it leaves");
      AddContext(*command, key_.settings.context,
                 "Bind the key to this context, for its life");
    }
    AddVersion(show, key_.version);
  }

  void AddMessage(CLI::App& command) {
    // CLI11's own conversion gives the name {} a meaning, so take the raw ones.
    const auto take = [this, &command](const CLI::results_t&) {
      signature_.files = command.get_option("FILE")->results();
      return true;
    };
    command
        .add_option("FILE", take,
                    "The messages, of any size; - is standard input")
        ->expected(1, -1)
        ->allow_extra_args()
        ->required();
    command.add_flag("--json", signature_.json,
                     "Print an array, with an object for each file");
    command
        .add_option("-j,--jobs", signature_.jobs,
                    "Threads (default: two to a CPU, and at most 16)")
        ->type_name("N")
        ->check(Between(1, 256));
    AddContext(command, signature_.context,
               "Up to 255 bytes that signer and verifier agree on (default: "
               "the one that the key is bound to, or none)");
  }

  void AddSignCommand() {
    CLI::App& sign = AddCommand(app_, "sign", "Sign files", [this] {
      return SignFiles(daemon_, signature_);
    });
    AddKeyName(sign, signature_.key)->required();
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
        AddCommand(app_, "verify", "Check files' signatures",
                   [this] { return VerifyFiles(daemon_, signature_); });
    CLI::Option* public_key = AddEitherKey(verify, signature_);
    verify
        .add_flag("--allow-experimental", signature_.allow_experimental,
                  "Allow a public key of an experimental algorithm")
        ->needs(public_key);
    verify.get_option("--key-version")
        ->description("The key's version (default: each that is in force)");
    AddMessage(verify);
    verify
        .add_option("--signature", signature_.signature_file,
                    "The raw signature (default: FILE.sig)")
        ->type_name("SIG");
  }

  void AddKemCommands() {
    CLI::App& encapsulate = AddCommand(
        app_, "encapsulate", "Make a shared secret, and its ciphertext",
        [this] { return EncapsulateSecret(daemon_, kem_); });
    AddEitherKey(encapsulate, kem_);
    CLI::App& decapsulate = AddCommand(
        app_, "decapsulate", "Recover a shared secret from its ciphertext",
        [this] { return DecapsulateSecret(daemon_, kem_); });
    AddKeyName(decapsulate, kem_.key)->required();
    AddVersion(decapsulate, kem_.version);
    for (CLI::App* command : {&encapsulate, &decapsulate}) {
      command
          ->add_option("CIPHERTEXT", kem_.ciphertext_file,
                       "The raw ciphertext's file")
          ->required();
      command
          ->add_option("-o,--output", kem_.secret_file,
                       "A new file for the raw secret (default: print it in "
                       "hex)")
          ->type_name("SECRET");
    }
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

  void AddAuditCommands(CLI::App& group) {
    CLI::App& verify =
        AddCommand(group, "verify", "Check that a log has not been altered",
                   [this] { return VerifyAudit(audit_); });
    CLI::App& who = AddCommand(group, "who", "Show who made a signature",
                               [this] { return FindWhoSigned(audit_); });
    CLI::App& show =
        AddCommand(group, "public-key", "Print the key that signs a log",
                   [this] { return PrintAuditKey(audit_); });
    who.add_option("SIG", audit_.signature_file, "The raw signature")
        ->required();
    for (CLI::App* command : {&verify, &who, &show}) {
      command
          ->add_option("DIR", audit_.folders,
                       "The audit folder of each replica, and any that "
                       "segments were moved to")
          ->required();
    }
    for (CLI::App* command : {&verify, &who}) {
      command
          ->add_option("--public-key", audit_.public_key_files,
                       "The keys that must have signed the logs, one for each; "
                       "may be repeated")
          ->type_name("PEM")
          ->allow_extra_args(false);
    }
    verify
        .add_option("--anchor", audit_.anchors,
                    "From an earlier run; shows whether a tail was cut; may be "
                    "repeated")
        ->type_name("SEQ:HASH")
        ->allow_extra_args(false);
  }

  CLI::App app_{"Signs and verifies with post-quantum keys that pqsignd holds.",
                "pqsign"};
  ConnectionOptions daemon_;
  bool live_ = false;
  KeyArguments key_;
  SignatureArguments signature_;
  KemArguments kem_;
  SealArguments seal_;
  TlsArguments tls_;
  AuditArguments audit_;
  PolicyArguments policy_;
  std::function<Outcome()> chosen_;
  PkiGrammar pki_{daemon_, chosen_};
};

}  // namespace
}  // namespace pqsign

int main(int argc, char** argv) {
  return pqsign::RunProgram(
      [&] { return pqsign::CommandLine().Run(argc, argv); });
}
