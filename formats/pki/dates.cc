#include "formats/pki/dates.h"

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace pqsign::pki {

absl::StatusOr<absl::Time> ParseDate(std::string_view text) {
  for (const char* format :
       {"%Y-%m-%d%ET%H:%M:%E*S%Ez", "%Y-%m-%d", "%Y-%m-%d%ET%H:%M:%E*S",
        "%Y-%m-%d%ET%H:%M%Ez", "%Y-%m-%d%ET%H:%M"}) {
    absl::Time time;
    // The lower bound also refuses a year of two digits.
    if (absl::ParseTime(format, text, &time, nullptr) &&
        time >= absl::UnixEpoch() && time != absl::InfiniteFuture()) {
      return time;
    }
  }
  return absl::InvalidArgumentError(
      absl::StrCat("\"", text,
                   "\" is not a date such as 2026-01-31 or "
                   "2026-01-31T09:30:00Z"));
}

std::string FormatDate(absl::Time time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", time, absl::UTCTimeZone());
}

}  // namespace pqsign::pki
