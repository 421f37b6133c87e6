// Name constraints (RFC 5280, section 4.2.1.10), for issuing and for verifying.

#ifndef PQSIGN_FORMATS_PKI_NAME_CONSTRAINTS_H_
#define PQSIGN_FORMATS_PKI_NAME_CONSTRAINTS_H_

#include "absl/status/status.h"
#include "formats/pki/certificate.h"

namespace pqsign::pki {

// Where a certificate stands on a path.
enum class Position : bool { kLeaf, kIntermediate };

// Fails with InvalidArgument if `authority` may not vouch for one of the names
// of `certificate`, whose signature is not looked at.
absl::Status CheckNameConstraints(const Certificate& authority,
                                  const Certificate& certificate,
                                  Position position);

}  // namespace pqsign::pki

#endif  // PQSIGN_FORMATS_PKI_NAME_CONSTRAINTS_H_
