// Hands values to CLI11 so that they arrive as they were typed.

#ifndef PQSIGN_COMMON_ARGUMENTS_H_
#define PQSIGN_COMMON_ARGUMENTS_H_

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pqsign {

// CLI11 reads the value [a,b] as a list, and [[aabb]] as an escaped [ab].
// Escaping such a value delivers it as it was typed.
inline std::string KeepBrackets(std::string_view argument) {
  const size_t start = argument.starts_with("--") ? argument.find('=') + 1 : 0;
  const std::string_view value = argument.substr(start);
  if (!value.starts_with('[') || !value.ends_with(']')) {
    return std::string(argument);
  }
  std::string escaped(argument.substr(0, start));
  for (const char c : value) escaped.append(2, c);
  return escaped;
}

// For CLI::App::parse, which takes them last first.
inline std::vector<std::string> ArgumentsToParse(int argc,
                                                 const char* const* argv) {
  std::vector<std::string> arguments;
  bool only_files = false;
  for (const std::string_view argument : std::span(argv, argc).subspan(1)) {
    only_files |= argument == "--";
    if (!only_files && argument.starts_with("--") &&
        argument.find('=') == argument.size() - 1) {
      // Given --flag= whole, CLI11 would take the next argument as its value.
      arguments.emplace_back(argument.substr(0, argument.size() - 1));
      arguments.emplace_back();
    } else {
      arguments.push_back(KeepBrackets(argument));
    }
  }
  std::ranges::reverse(arguments);
  return arguments;
}

}  // namespace pqsign

#endif  // PQSIGN_COMMON_ARGUMENTS_H_
