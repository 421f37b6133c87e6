// Path validation (RFC 5280, section 6). BoringSSL's own cannot follow an
// ML-DSA signature.

#ifndef PQSIGN_FORMATS_PKI_CHAIN_H_
#define PQSIGN_FORMATS_PKI_CHAIN_H_

#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "formats/pki/certificate.h"
#include "formats/pki/crl.h"

namespace pqsign::pki {

struct Trust {
  // A path ends at any of these. Their own dates, constraints and
  // revocations apply.
  Certificates roots;
  // If there are any, they must cover the leaf and each CA below a root. The
  // others apply where they fit.
  std::vector<Crl> crls;
  absl::Time time = absl::Now();
};

enum class Purpose : bool { kAny, kSigningFiles };

// Fails unless the leaf's own usages allow `purpose`.
absl::Status CheckPurpose(const Certificate& leaf, Purpose purpose);

// Succeeds if a valid path leads from `leaf`, through any of `others`, to a
// root. Fails with OutOfRange if a certificate on it is not valid at that time,
// with PermissionDenied if one is revoked, and otherwise with InvalidArgument.
absl::Status CheckChain(const Certificate& leaf, const Certificates& others,
                        const Trust& trust, Purpose purpose);

}  // namespace pqsign::pki

#endif  // PQSIGN_FORMATS_PKI_CHAIN_H_
