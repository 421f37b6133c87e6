// Looking up a name that a user typed, in a table whose rows have a `name`.

#ifndef PQSIGN_CORE_INTERNAL_NAMES_H_
#define PQSIGN_CORE_INTERNAL_NAMES_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace pqsign::internal {

// Ignores letter case. `kind` says what the rows are, for the error message.
template <class Table>
auto FindByName(const Table& table, std::string_view kind,
                std::string_view name) -> absl::StatusOr<decltype(&table[0])> {
  for (const auto& row : table) {
    if (absl::EqualsIgnoreCase(name, row.name)) return &row;
  }
  constexpr size_t kMaxShown = 64;
  return absl::InvalidArgumentError(absl::StrCat(
      "unknown ", kind, " \"", absl::CHexEscape(name.substr(0, kMaxShown)),
      "\"; choose from ",
      absl::StrJoin(table, ", ", [](std::string* out, const auto& row) {
        out->append(row.name);
      })));
}

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_INTERNAL_NAMES_H_
