// Has CLI11 take each value as it was typed.

#ifndef PQSIGN_COMMON_COMMAND_LINE_H_
#define PQSIGN_COMMON_COMMAND_LINE_H_

#include <CLI/CLI.hpp>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace pqsign {

// CLI11 reads [a,b] as a list, [[aabb]] as an escaped [ab], --flag= as wanting
// the next argument, and ++ as the end of a command. So such an argument
// travels with a NUL after it, which no real one can hold.
inline std::string Shielded(std::string_view argument) {
  std::string text(argument);
  if (text.ends_with(']') || text.ends_with('=') || text == "++") text += '\0';
  return text;
}

// Has `command`, and all below it, drop that NUL from each value.
// NOLINTNEXTLINE(misc-no-recursion): only as deep as the grammar.
inline void UnshieldValues(CLI::App& command) {
  for (CLI::Option* option : command.get_options()) {
    if (option->get_expected_max() == 0) continue;  // So --switch= is an error.
    option->transform([](std::string text) {
      if (text.ends_with('\0')) text.pop_back();
      return text;
    });
  }
  for (CLI::App* below : command.get_subcommands({})) UnshieldValues(*below);
}

// In place of CLI::App::parse, and throws as that does.
inline void ParseAsTyped(CLI::App& app, int argc, const char* const* argv) {
  UnshieldValues(app);
  std::vector<std::string> last_first;
  for (int i = argc - 1; i > 0; --i) last_first.push_back(Shielded(argv[i]));
  app.parse(std::move(last_first));
}

// For Option::transform. It reads decimal, where CLI11 would take 010 for 8,
// and an empty value for 0.
inline CLI::Validator WholeNumber(uint64_t least, uint64_t most) {
  return {[=](std::string& text) {
            uint64_t number = 0;
            if (!absl::SimpleAtoi(text, &number) || number < least ||
                number > most) {
              return absl::StrCat("must be a whole number from ", least, " to ",
                                  most);
            }
            text = absl::StrCat(number);
            return std::string();
          },
          ""};
}

}  // namespace pqsign

#endif  // PQSIGN_COMMON_COMMAND_LINE_H_
