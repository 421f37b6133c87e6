// The grammar of `pqsign key`, and of the commands that use a key as it is:
// `sign`, `verify`, `encapsulate` and `decapsulate`.

#ifndef PQSIGN_CLIENT_CLI_KEY_GRAMMAR_H_
#define PQSIGN_CLIENT_CLI_KEY_GRAMMAR_H_

#include <CLI/CLI.hpp>
#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "client/cli/grammar.h"
#include "client/cli/kem.h"
#include "client/cli/key.h"
#include "client/cli/key_file.h"
#include "client/cli/signature.h"
#include "client/flags.h"
#include "common/key_settings.h"

namespace pqsign {

inline CLI::Option* AddAlgorithm(CLI::App& command, KeyFile& file,
                                 const char* help) {
  return AddText(command, "--algorithm", "ALG", file.algorithm, help)
      ->check(Ascii());
}

// Returns the two flags that say how to read a key file.
inline std::array<CLI::Option*, 2> AddKeyFormat(CLI::App& command,
                                                KeyFile& file) {
  return {AddAlgorithm(command, file, "The algorithm of a raw key"),
          command.add_flag("--raw", file.raw,
                           "The key is bare bytes, not PEM or DER")};
}

// --key or --public-key, of which it returns the second.
CLI::Option* AddEitherKey(CLI::App& command, auto& arguments) {
  CLI::App& either = *command.add_option_group("Key")->require_option(1);
  AddKeyVersion(command, arguments.version)
      ->needs(AddKeyName(either, arguments.key));
  CLI::Option* public_key =
      AddText(either, "--public-key", "PEM", arguments.public_key.path,
              "A public key or certificate; needs no daemon");
  for (CLI::Option* flag : AddKeyFormat(command, arguments.public_key)) {
    flag->needs(public_key);
  }
  return public_key;
}

// Unlike an optional that CLI11 fills in, it tells "" from no flag at all.
inline void AddContext(CLI::App& command, std::optional<std::string>& context,
                       const char* help) {
  command.add_option_function<std::string>(
      "--context", [&context](const std::string& text) { context = text; },
      help);
}

inline void AddKeySettings(CLI::App& command, KeySettings& settings) {
  command.add_flag("--allow-deterministic", settings.allow_deterministic,
                   "Allow sign --deterministic, which invites fault attacks");
  command.add_flag("--verify-after-sign", settings.verify_after_sign,
                   "Have the daemon check each signature before it leaves");
  AddContext(command, settings.context,
             "Bind the key to this context, for its life");
}

inline void AddKeyCommands(CLI::App& app, Commands& commands,
                           KeyArguments& key) {
  CLI::App& group = AddGroup(app, "key", "Make, show, rotate and retire keys");
  const auto add = [&](const char* name, const char* help,
                       decltype(&CreateKey) run) -> CLI::App& {
    CLI::App& command =
        commands.Add(group, name, help, run, commands.daemon, key);
    command.add_option("NAME", key.name, "The key's name")
        ->required()
        ->check(Ascii());
    return command;
  };

  CLI::App& create = add("create", "Make a key inside the daemon", CreateKey);
  AddAlgorithm(create, key.file,
               "One from `pqsign algorithms` (default: ML-DSA-65)");
  AddKeySettings(create, key.settings);

  CLI::App& import_key =
      add("import", "Give the daemon a key made elsewhere", ImportKey);
  AddKeyFormat(import_key, key.file);
  AddInput(import_key, "FILE", key.file.path,
           "A PKCS#8 key, PEM or DER, or a raw one");
  AddKeySettings(import_key, key.settings);

  CLI::App& show = add("public", "Print a public key as PEM", PrintPublicKey);
  show.add_flag("--raw", key.file.raw, "Print the bare bytes, not PEM");
  AddKeyVersion(show, key.version);

  commands.Add(group, "list", "List the keys", ListKeys, commands.daemon);
  add("versions", "List a key's versions", ListKeyVersions);
  AddNumber(add("rotate", "Make a new version", RotateKey), "--from-version",
            key.version, 0, UINT32_MAX,
            "Fail unless this is the newest, so a retry is safe");
  for (CLI::App* command : {
           &add("disable", "Take a key out of force", DisableKey),
           &add("enable", "Put it back in force", EnableKey),
           &add("destroy", "Destroy it, after the daemon's delay", DestroyKey),
           &add("cancel-destruction", "Undo that within the delay",
                CancelDestruction),
       }) {
    // Not 0, which the daemon takes for the whole key.
    AddNumber(*command, "--key-version", key.version, 1, UINT32_MAX,
              "One version (default: the whole key)");
  }
}

inline void AddMessages(CLI::App& command, SignatureArguments& arguments) {
  // CLI11's own conversion gives the name {} a meaning, so take the raw ones.
  const auto take = [&](const CLI::results_t&) {
    arguments.files = command.get_option("FILE")->results();
    return true;
  };
  command
      .add_option("FILE", take,
                  "The messages, of any size; - is standard input")
      ->expected(1, -1)
      ->allow_extra_args()
      ->required();
  KeepOperands(command);
  command.add_flag("--json", arguments.json,
                   "Print an array, with an object for each file");
  AddNumber(command, "-j,--jobs", arguments.jobs, 1, 256,
            "Threads (default: two to a CPU, and at most 16)");
  AddContext(command, arguments.context,
             "Up to 255 bytes that signer and verifier agree on (default: "
             "the one that the key is bound to, or none)");
}

inline void AddSignatureCommands(CLI::App& app, Commands& commands,
                                 SignatureArguments& arguments) {
  CLI::App& sign = commands.Add(app, "sign", "Sign files", SignFiles,
                                commands.daemon, arguments);
  AddKeyName(sign, arguments.key)->required();
  AddKeyVersion(sign, arguments.version);
  AddMessages(sign, arguments);
  AddText(sign, "-o,--output", "SIG", arguments.signature_file,
          "For the raw signature (default: FILE.sig, or standard output if "
          "FILE is -)");
  sign.add_flag("--deterministic", arguments.deterministic,
                "Use no fresh randomness, if the key allows it");

  CLI::App& verify = commands.Add(app, "verify", "Check files' signatures",
                                  VerifyFiles, commands.daemon, arguments);
  CLI::Option* public_key = AddEitherKey(verify, arguments);
  verify
      .add_flag("--allow-experimental", arguments.allow_experimental,
                "Allow a public key of an experimental algorithm")
      ->needs(public_key);
  verify.get_option("--key-version")
      ->description("The key's version (default: each that is in force)");
  AddMessages(verify, arguments);
  AddText(verify, "--signature", "SIG", arguments.signature_file,
          "The raw signature (default: FILE.sig)");
}

inline void AddKemCommands(CLI::App& app, Commands& commands,
                           KemArguments& kem) {
  CLI::App& encapsulate = commands.Add(
      app, "encapsulate", "Make a shared secret, and its ciphertext",
      EncapsulateSecret, commands.daemon, kem);
  AddEitherKey(encapsulate, kem);
  CLI::App& decapsulate = commands.Add(
      app, "decapsulate", "Recover a shared secret from its ciphertext",
      DecapsulateSecret, commands.daemon, kem);
  AddKeyName(decapsulate, kem.key)->required();
  AddKeyVersion(decapsulate, kem.version)
      ->description("The key's version; required once it has been rotated");
  for (CLI::App* command : {&encapsulate, &decapsulate}) {
    command
        ->add_option("CIPHERTEXT", kem.ciphertext_file,
                     "The raw ciphertext's file")
        ->required();
    AddText(*command, "-o,--output", "SECRET", kem.secret_file,
            "A new file for the raw secret (default: print it in hex)");
  }
}

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_KEY_GRAMMAR_H_
