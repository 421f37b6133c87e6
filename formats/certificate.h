// The outer structure of an X.509 certificate (RFC 5280, section 4.1).

#ifndef PQSIGN_FORMATS_CERTIFICATE_H_
#define PQSIGN_FORMATS_CERTIFICATE_H_

#include "absl/status/statusor.h"
#include "core/bytes.h"

namespace pqsign {

// Views into the certificate's DER.
struct CertificateParts {
  ByteView to_be_signed;
  ByteView subject_public_key_info;
  ByteView signature;
};

// Validates nothing but the structure. Fails with InvalidArgument.
absl::StatusOr<CertificateParts> SplitCertificate(ByteView der);

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_CERTIFICATE_H_
