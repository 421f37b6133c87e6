#include "formats/certificate.h"

#include <openssl/bytestring.h>

#include "absl/status/status.h"
#include "formats/der.h"

namespace pqsign {
namespace {

constexpr unsigned kVersionTag =
    CBS_ASN1_CONTEXT_SPECIFIC | CBS_ASN1_CONSTRUCTED;

bool Skip(CBS* in, unsigned tag) { return CBS_get_asn1(in, nullptr, tag); }

bool FindPublicKey(ByteView to_be_signed, CBS* key) {
  CBS in;
  CBS version;
  return OpenSequence(to_be_signed, &in) &&
         CBS_get_optional_asn1(&in, &version, nullptr, kVersionTag) &&
         Skip(&in, CBS_ASN1_INTEGER) &&   // serialNumber
         Skip(&in, CBS_ASN1_SEQUENCE) &&  // signature
         Skip(&in, CBS_ASN1_SEQUENCE) &&  // issuer
         Skip(&in, CBS_ASN1_SEQUENCE) &&  // validity
         Skip(&in, CBS_ASN1_SEQUENCE) &&  // subject
         CBS_get_asn1_element(&in, key, CBS_ASN1_SEQUENCE);
}

}  // namespace

absl::StatusOr<CertificateParts> SplitCertificate(ByteView der) {
  CBS in;
  CBS to_be_signed;
  CBS key;
  CBS signature;
  if (!OpenSequence(der, &in) ||
      !CBS_get_asn1_element(&in, &to_be_signed, CBS_ASN1_SEQUENCE) ||
      !Skip(&in, CBS_ASN1_SEQUENCE) ||  // signatureAlgorithm
      !ReadByteAlignedBits(&in, &signature) || CBS_len(&in) != 0 ||
      !FindPublicKey(ToBytes(to_be_signed), &key)) {
    return absl::InvalidArgumentError("malformed X.509 certificate");
  }
  return CertificateParts{.to_be_signed = ToBytes(to_be_signed),
                          .subject_public_key_info = ToBytes(key),
                          .signature = ToBytes(signature)};
}

}  // namespace pqsign
