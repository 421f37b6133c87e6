// Making certificates, by RFC 5280 and RFC 9881.

#ifndef PQSIGN_FORMATS_PKI_ISSUANCE_H_
#define PQSIGN_FORMATS_PKI_ISSUANCE_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "formats/pki/certificate.h"
#include "formats/pki/request.h"
#include "formats/pki/signer.h"

namespace pqsign::pki {

// What a certificate may be used for. It alone decides the extensions.
struct Profile {
  std::string_view name;
  int days;     // The default.
  int purpose;  // The NID of a leaf's extended key usage, or 0 for a CA.

  bool is_authority() const { return purpose == 0; }
};

// Ignores letter case. Fails with InvalidArgument, listing the profiles.
absl::StatusOr<const Profile*> FindProfile(std::string_view name);

struct Terms {
  const Profile* profile = nullptr;
  // By default the profile's, or as long as the issuer lasts if that is less.
  std::optional<int> days = {};
  // By default a root has no limit, and an intermediate has 0.
  std::optional<int> path_length = {};
  std::string crl_url = {};
  std::string issuer_url = {};
  // CAs above the issuer, whose name constraints bind it too.
  Certificates superiors = {};
  absl::Time now = absl::Now();
};

// `signer` has the key of `issuer` or, if that is null, the holder's. Nothing
// is signed unless the issuer may grant these terms.
absl::StatusOr<Certificate> Issue(const Signer& signer,
                                  const Certificate* issuer,
                                  const Holder& holder, const Terms& terms);

}  // namespace pqsign::pki

#endif  // PQSIGN_FORMATS_PKI_ISSUANCE_H_
