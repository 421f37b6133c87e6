// Dates as people read and type them (RFC 3339).

#ifndef PQSIGN_FORMATS_PKI_DATES_H_
#define PQSIGN_FORMATS_PKI_DATES_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace pqsign::pki {

inline constexpr absl::Duration kDay = absl::Hours(24);

// How far a verifier's clock may be behind an issuer's.
inline constexpr absl::Duration kClockSkew = absl::Hours(1);

// Takes 2026-01-31, with or without a time, from 1970 on. It is in UTC unless
// it has an offset. Fails with InvalidArgument.
absl::StatusOr<absl::Time> ParseDate(std::string_view text);

std::string FormatDate(absl::Time time);

}  // namespace pqsign::pki

#endif  // PQSIGN_FORMATS_PKI_DATES_H_
