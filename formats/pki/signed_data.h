// The structure of a detached CMS signature by one signer (RFC 5652, section
// 5). What its fields must hold is in cms.h.

#ifndef PQSIGN_FORMATS_PKI_SIGNED_DATA_H_
#define PQSIGN_FORMATS_PKI_SIGNED_DATA_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "formats/pki/certificate.h"

namespace pqsign::pki {

// All but the signature are whole DER elements.
struct SignedData {
  // Takes BER's indefinite lengths too. Fails with InvalidArgument.
  static absl::StatusOr<SignedData> Decode(std::string_view ber);

  // `signer_id` must be an IssuerAndSerialNumber.
  std::string Encode() const;

  Certificates certificates;
  std::string signer_id;
  std::string digest_algorithm;
  std::string
      attributes;  // As they are signed: a SET. Empty if there are none.
  std::string signature_algorithm;
  std::string signature;
};

}  // namespace pqsign::pki

#endif  // PQSIGN_FORMATS_PKI_SIGNED_DATA_H_
