// The parts from which pqsign's commands and flags are made. CLI11 is slow to
// compile, so every grammar is a header, and only main.cc includes them.

#ifndef PQSIGN_CLIENT_CLI_GRAMMAR_H_
#define PQSIGN_CLIENT_CLI_GRAMMAR_H_

#include <CLI/CLI.hpp>
#include <cstdint>
#include <functional>
#include <string>

#include "client/connection_options.h"
#include "client/flags.h"
#include "client/program.h"
#include "common/command_line.h"

namespace pqsign {

struct Commands {
  // If the command line names it, `chosen` becomes `run(arguments...)`, and
  // borrows them.
  CLI::App& Add(CLI::App& parent, const char* name, const char* help, auto run,
                auto&... arguments) {
    const auto bound = std::bind_front(run, std::cref(arguments)...);
    return *parent.add_subcommand(name, help)->callback([this, bound] {
      chosen = bound;
    });
  }

  ConnectionOptions daemon;
  std::function<Outcome()> chosen;
};

inline CLI::App& AddGroup(CLI::App& app, const char* name, const char* help) {
  return *app.add_subcommand(name, help)->require_subcommand(0, 1);
}

// An unset variable in a script must not pass for a flag that was left out.
inline CLI::Validator NotEmpty() {
  return {[](const std::string& text) {
            return text.empty() ? "must not be empty" : "";
          },
          ""};
}

// If `value` is a vector, the flag may be repeated.
CLI::Option* AddText(CLI::App& command, const char* name, const char* type,
                     auto& value, const char* help) {
  return command.add_option(name, value, help)
      ->type_name(type)
      ->allow_extra_args(false)
      ->check(NotEmpty());
}

CLI::Option* AddNumber(CLI::App& command, const char* name, auto& value,
                       uint64_t least, uint64_t most, const char* help) {
  return command.add_option(name, value, help)
      ->type_name("N")
      ->transform(WholeNumber(least, most));
}

inline void AddInput(CLI::App& command, const char* name, std::string& path,
                     const std::string& what) {
  command.add_option(name, path, what + "; - is standard input")->required();
}

// For a command that ends in a list. At --, CLI11 leaves a command unless a
// positional is still empty. This one always is, as the list takes everything.
inline void KeepOperands(CLI::App& command) {
  command.add_option("UNREACHED")->group("");
}

inline CLI::Option* AddKeyName(CLI::App& command, std::string& name) {
  return AddText(command, "--key", "NAME", name, "A key in the daemon")
      ->check(Ascii());
}

inline CLI::Option* AddKeyVersion(CLI::App& command, uint32_t& version) {
  return AddNumber(command, "--key-version", version, 0, UINT32_MAX,
                   "The key's version (default: the newest)");
}

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_GRAMMAR_H_
