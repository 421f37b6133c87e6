// The text from which a CRL is made. Each line is a serial in hex, a date, and
// perhaps a reason:
//
//     5F3A09  2026-01-31T09:30:00Z  keyCompromise  # A comment.

#ifndef PQSIGN_FORMATS_PKI_REVOCATIONS_H_
#define PQSIGN_FORMATS_PKI_REVOCATIONS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace pqsign::pki {

// RFC 5280's CRLReason names, by their codes. A full CRL has no 7 or 8.
inline constexpr std::array<std::string_view, 11> kRevocationReasons = {
    "unspecified",
    "keyCompromise",
    "cACompromise",
    "affiliationChanged",
    "superseded",
    "cessationOfOperation",
    "certificateHold",
    "",
    "",
    "privilegeWithdrawn",
    "aACompromise"};

struct Revocation {
  std::array<uint8_t, 20> serial = {};  // Big-endian, and not zero.
  uint8_t reason = 0;
  absl::Time date;
  size_t line = 0;
};

// Returns them by rising serial, each once. Fails with InvalidArgument, naming
// the line, if one is malformed, is later than `now`, or contradicts another.
absl::StatusOr<std::vector<Revocation>> ParseRevocations(std::string_view text,
                                                         absl::Time now);

}  // namespace pqsign::pki

#endif  // PQSIGN_FORMATS_PKI_REVOCATIONS_H_
