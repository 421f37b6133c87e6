// Text as users save and type it.

#ifndef PQSIGN_COMMON_TEXT_H_
#define PQSIGN_COMMON_TEXT_H_

#include <algorithm>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace pqsign {

// Drops the byte order mark that some editors put before UTF-8.
inline std::string_view WithoutBom(std::string_view text) {
  return absl::StripPrefix(text, "\xEF\xBB\xBF");
}

// Drops that mark, and the white space at both ends.
inline std::string_view Trimmed(std::string_view text) {
  return absl::StripAsciiWhitespace(WithoutBom(text));
}

// Fails on a file as Windows PowerShell's `>` writes it.
inline absl::Status CheckNotUtf16(std::string_view file) {
  if (file.starts_with("\xFF\xFE") || file.starts_with("\xFE\xFF")) {
    return absl::InvalidArgumentError(
        "the file is UTF-16 text: save it as UTF-8");
  }
  return absl::OkStatus();
}

// Whether it is one or more ASCII letters, digits and marks of `punctuation`.
inline bool IsMadeOf(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [punctuation](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains(punctuation, c);
  });
}

}  // namespace pqsign

#endif  // PQSIGN_COMMON_TEXT_H_
