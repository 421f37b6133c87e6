// Full certificate revocation lists (RFC 5280, section 5).

#ifndef PQSIGN_FORMATS_PKI_CRL_H_
#define PQSIGN_FORMATS_PKI_CRL_H_

#include <openssl/base.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/bytes.h"
#include "formats/pki/certificate.h"
#include "formats/pki/revocations.h"
#include "formats/pki/signer.h"

namespace pqsign::pki {

inline constexpr std::string_view kCrlLabel = "X509 CRL";

struct CrlTerms {
  uint64_t number;
  absl::Time this_update;
  absl::Time next_update;
};

// `signer` has the issuer's key. Returns DER.
absl::StatusOr<std::string> MakeCrl(const Signer& signer,
                                    const Certificate& issuer,
                                    std::span<const Revocation> revocations,
                                    const CrlTerms& terms);

class Crl {
 public:
  // Those of a PEM or DER file. Fails with InvalidArgument, also for a delta,
  // partial or indirect CRL, and for any critical extension.
  static absl::StatusOr<std::vector<Crl>> ParseAll(ByteView file);

  // Whether it has the name of that issuer. The next says if it is theirs.
  bool NamesIssuerOf(const Certificate& certificate) const;
  absl::Status CheckSignedBy(const Certificate& issuer) const;

  // It may be newer than `time`, but not than the clock.
  absl::Status CheckCurrentAt(absl::Time time) const;

  // Fails with PermissionDenied if it is listed, as of any date.
  absl::Status CheckNotRevoked(const Certificate& certificate) const;

 private:
  std::string der_;
  std::shared_ptr<X509_CRL> crl_;
};

}  // namespace pqsign::pki

#endif  // PQSIGN_FORMATS_PKI_CRL_H_
