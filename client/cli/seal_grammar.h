// The grammar of `pqsign seal`, `unseal` and `backup`. No flag takes a secret,
// only the name of a file.

#ifndef PQSIGN_CLIENT_CLI_SEAL_GRAMMAR_H_
#define PQSIGN_CLIENT_CLI_SEAL_GRAMMAR_H_

#include <CLI/CLI.hpp>
#include <cstdint>
#include <string>

#include "client/cli/backup.h"
#include "client/cli/grammar.h"
#include "client/cli/seal.h"
#include "client/cli/secrets.h"

namespace pqsign {

inline void AddSealSource(CLI::App& command, SealSource& source) {
  const std::string group = "The seal's current secret";
  AddText(command, "--seal-key-file", "FILE", source.key_file,
          "Its key file, if not the default one")
      ->group(group);
  AddText(command, "--passphrase-file", "FILE", source.passphrase_file,
          "Holds its passphrase, in place of typing it")
      ->group(group);
  AddText(command, "--share", "FILE", source.shares,
          "Hold its shares, in place of typing them")
      ->allow_extra_args()
      ->group(group);
}

// CheckSplit judges the two numbers together.
inline void AddSplit(CLI::App& command, CLI::Option* folder,
                     SealArguments& arguments) {
  AddNumber(command, "--threshold", arguments.threshold, 0, INT32_MAX,
            "How many shares it will take")
      ->type_name("K")
      ->capture_default_str()
      ->needs(folder);
  AddNumber(command, "--count", arguments.count, 0, INT32_MAX,
            "How many shares to make")
      ->capture_default_str()
      ->needs(folder);
}

inline void AddNewSeal(CLI::App& change, SealArguments& arguments) {
  CLI::App& to = *change.add_option_group("The new seal")->require_option(1);
  to.add_flag("--to-passphrase", arguments.to_passphrase,
              "A passphrase, which is asked for");
  AddText(to, "--to-passphrase-file", "FILE", arguments.to_passphrase_file,
          "The passphrase in this file");
  AddText(to, "--to-key-file", "FILE", arguments.to_key_file,
          "A key, written to this new file");
  AddSplit(change,
           AddText(to, "--to-shares", "DIR", arguments.share_folder,
                   "Shares, written to this new folder"),
           arguments);
}

inline void AddSealCommands(CLI::App& app, Commands& commands,
                            SealArguments& arguments) {
  const auto add = [&](CLI::App& parent, const char* name, const char* help,
                       decltype(&Unseal) run) -> CLI::App& {
    return commands.Add(parent, name, help, run, commands.daemon, arguments);
  };

  CLI::App& seal = AddGroup(app, "seal", "Show, close or change the seal");
  commands.Add(seal, "status", "Show the seal and the recovery key", ShowSeal,
               commands.daemon);
  commands.Add(seal, "now", "Wipe every key from the daemon's memory", SealNow,
               commands.daemon);
  CLI::App& change = add(seal, "change", "Replace the seal", ChangeSeal);
  AddNewSeal(change, arguments);
  CLI::App& unseal =
      add(app, "unseal", "Give the seal's secret, or a share of it", Unseal);

  CLI::App& backup = AddGroup(app, "backup", "Back up and restore keys");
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
  AddInput(restore, "FILE", arguments.backup_file, "The backup");
  AddText(restore, "--recovery-share", "FILE", arguments.recovery_shares,
          "Hold the recovery key's shares, in place of typing them")
      ->allow_extra_args();

  for (CLI::App* command : {&change, &unseal, &init, &restore}) {
    AddSealSource(*command, arguments.current);
  }
}

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_SEAL_GRAMMAR_H_
