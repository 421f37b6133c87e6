// The grammar of `pqsign seal`, `unseal` and `backup`. No flag takes a secret,
// only the name of a file. CLI11 is slow to compile, so only main.cc includes
// this.

#ifndef PQSIGN_CLIENT_CLI_SEAL_GRAMMAR_H_
#define PQSIGN_CLIENT_CLI_SEAL_GRAMMAR_H_

#include <CLI/CLI.hpp>
#include <functional>
#include <string>

#include "client/cli/backup.h"
#include "client/cli/seal.h"
#include "client/cli/secrets.h"
#include "client/connection_options.h"
#include "client/program.h"

namespace pqsign {

inline void AddSealSource(CLI::App& command, SealSource& source) {
  const std::string group = "The seal's current secret";
  command
      .add_option("--seal-key-file", source.key_file,
                  "Its key file, if not the default one")
      ->type_name("FILE")
      ->group(group);
  command
      .add_option("--passphrase-file", source.passphrase_file,
                  "Holds its passphrase, in place of typing it")
      ->type_name("FILE")
      ->group(group);
  command
      .add_option("--share", source.shares,
                  "Hold its shares, in place of typing them")
      ->type_name("FILE")
      ->group(group);
}

inline void AddSplit(CLI::App& command, CLI::Option* folder,
                     SealArguments& arguments) {
  command
      .add_option("--threshold", arguments.threshold,
                  "How many shares it will take")
      ->type_name("K")
      ->capture_default_str()
      ->needs(folder);
  command.add_option("--count", arguments.count, "How many shares to make")
      ->type_name("N")
      ->capture_default_str()
      ->needs(folder);
}

inline void AddNewSeal(CLI::App& change, SealArguments& arguments) {
  CLI::App& to = *change.add_option_group("The new seal")->require_option(1);
  to.add_flag("--to-passphrase", arguments.to_passphrase,
              "A passphrase, which is asked for");
  to.add_option("--to-passphrase-file", arguments.to_passphrase_file,
                "The passphrase in this file")
      ->type_name("FILE");
  to.add_option("--to-key-file", arguments.to_key_file,
                "A key, written to this new file")
      ->type_name("FILE");
  AddSplit(change,
           to.add_option("--to-shares", arguments.share_folder,
                         "Shares, written to this new folder")
               ->type_name("DIR"),
           arguments);
}

// Parsing sets `chosen`, which borrows `daemon` and `arguments`.
inline void AddSealCommands(CLI::App& app, const ConnectionOptions& daemon,
                            SealArguments& arguments,
                            std::function<Outcome()>& chosen) {
  using Run = Outcome (*)(const ConnectionOptions&, const SealArguments&);
  const auto add = [&](CLI::App& parent, const char* name, const char* help,
                       Run run) -> CLI::App& {
    return *parent.add_subcommand(name, help)->callback([&, run] {
      chosen = [&, run] { return run(daemon, arguments); };
    });
  };

  CLI::App& seal = *app.add_subcommand("seal", "Show, close or change the seal")
                        ->require_subcommand(0, 1);
  add(seal, "status", "Show the seal and the recovery key",
      [](const auto& to, const auto&) { return ShowSeal(to); });
  add(seal, "now", "Wipe every key from the daemon's memory",
      [](const auto& to, const auto&) { return SealNow(to); });
  CLI::App& change = add(seal, "change", "Replace the seal", ChangeSeal);
  AddNewSeal(change, arguments);
  CLI::App& unseal =
      add(app, "unseal", "Give the seal's secret, or a share of it", Unseal);

  CLI::App& backup = *app.add_subcommand("backup", "Back up and restore keys")
                          ->require_subcommand(0, 1);
  CLI::App& init =
      add(backup, "init", "Make a new recovery key, as shares", InitBackups);
  AddSplit(init,
           init.add_option("DIR", arguments.share_folder,
                           "A new folder for the shares")
               ->required(),
           arguments);
  add(backup, "create", "Write a backup of every key", CreateBackup)
      .add_option("FILE", arguments.backup_file,
                  "A new file; - is standard output")
      ->required();
  CLI::App& restore =
      add(backup, "restore", "Add the keys of a backup", RestoreBackup);
  restore
      .add_option("FILE", arguments.backup_file,
                  "The backup; - is standard input")
      ->required();
  restore
      .add_option("--recovery-share", arguments.recovery_shares,
                  "Hold the recovery key's shares, in place of typing them")
      ->type_name("FILE");

  for (CLI::App* command : {&change, &unseal, &init, &restore}) {
    AddSealSource(*command, arguments.current);
  }
}

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_SEAL_GRAMMAR_H_
