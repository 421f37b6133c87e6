#include "server/keys/key_info.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace pqsign {

absl::Status KeyInfo::CheckEnabled() const {
  if (state == KeyState::kEnabled) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "version ", version, " of key \"", name, "\" is ", InWords(state)));
}

std::string PrintableName(std::string_view name) {
  return absl::CHexEscape(name.substr(0, kMaxKeyNameSize));
}

absl::Status CheckKeyName(std::string_view name) {
  if (name.empty()) return absl::InvalidArgumentError("the key name is empty");
  if (name.size() > kMaxKeyNameSize) {
    return absl::InvalidArgumentError(
        absl::StrCat("the key name has ", name.size(), " bytes; the limit is ",
                     kMaxKeyNameSize));
  }
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-' ||
           c == '/';
  };
  if (!absl::ascii_isalnum(name[0]) || !std::ranges::all_of(name, allowed)) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the key name \"", absl::CHexEscape(name),
        "\" must start with an ASCII letter or digit, and hold only those and "
        "the characters . _ - /"));
  }
  return absl::OkStatus();
}

}  // namespace pqsign
