#include "common/bearer.h"

#include <string>
#include <string_view>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "common/input_file.h"
#include "common/text.h"

namespace pqsign {

absl::Status CheckTokenText(std::string_view token) {
  if (token.empty()) return absl::InvalidArgumentError("the token is empty");
  if (token.size() > kMaxTokenSize) {
    return absl::InvalidArgumentError(
        absl::StrCat("the token has ", token.size(), " bytes; the limit is ",
                     kMaxTokenSize));
  }
  if (!IsMadeOf(token, "-_.")) {
    return absl::InvalidArgumentError(
        "the token is not a JWT, which is one line of letters, digits and the "
        "characters . _ -");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> CleanToken(std::string_view text) {
  text = Trimmed(text);
  ABSL_RETURN_IF_ERROR(CheckTokenText(text));
  return std::string(text);
}

absl::StatusOr<std::string> ReadTokenFile(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const WipedBytes file, ReadSmallFile(path));
  ABSL_ASSIGN_OR_RETURN(std::string token, CleanToken(AsText(file)),
                        AboutFile(path, _));
  return token;
}

}  // namespace pqsign
