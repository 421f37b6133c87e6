#include "formats/public_key.h"

#include <openssl/bytestring.h>

#include <string>

#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "formats/certificate.h"
#include "formats/der.h"
#include "formats/pem.h"

namespace pqsign {
namespace {

absl::Status Malformed() {
  return absl::InvalidArgumentError("malformed SubjectPublicKeyInfo");
}

absl::StatusOr<EncodedPublicKey> DecodeSubjectPublicKeyInfo(ByteView der) {
  CBS in;
  if (!OpenSequence(der, &in)) return Malformed();
  ABSL_ASSIGN_OR_RETURN(const Algorithm* algorithm,
                        ReadAlgorithmIdentifier(&in));
  CBS raw;
  if (!ReadByteAlignedBits(&in, &raw) || CBS_len(&in) != 0) return Malformed();
  return EncodedPublicKey{algorithm, std::string(AsText(ToBytes(raw)))};
}

}  // namespace

std::string PublicKeyToDer(const Algorithm& algorithm, ByteView raw) {
  CHECK(!algorithm.oid.empty());
  bssl::ScopedCBB out;
  CBB info;
  CBB bits;
  // Only a failed allocation can fail this.
  CHECK(CBB_init(out.get(), raw.size()) &&
        CBB_add_asn1(out.get(), &info, CBS_ASN1_SEQUENCE) &&
        WriteAlgorithmIdentifier(&info, algorithm) &&
        CBB_add_asn1(&info, &bits, CBS_ASN1_BITSTRING) &&
        CBB_add_u8(&bits, /*value=*/0) &&  // No unused bits.
        CBB_add_bytes(&bits, raw.data(), raw.size()) && CBB_flush(out.get()));
  return std::string(AsText({CBB_data(out.get()), CBB_len(out.get())}));
}

std::string PublicKeyToPem(const Algorithm& algorithm, ByteView raw) {
  return EncodePem(kPublicKeyLabel, AsBytes(PublicKeyToDer(algorithm, raw)));
}

absl::StatusOr<EncodedPublicKey> DecodePublicKey(ByteView file) {
  ABSL_ASSIGN_OR_RETURN(
      const PemBlock block,
      DecodeOneBlock(file, {kPublicKeyLabel, kCertificateLabel}));
  if (block.label == kPublicKeyLabel) {
    return DecodeSubjectPublicKeyInfo(block.der);
  }
  ABSL_ASSIGN_OR_RETURN(const CertificateParts certificate,
                        SplitCertificate(block.der));
  return DecodeSubjectPublicKeyInfo(certificate.subject_public_key_info);
}

absl::StatusOr<VerifyingKey> ParsePublicKey(ByteView file, Backend backend) {
  ABSL_ASSIGN_OR_RETURN(const EncodedPublicKey key, DecodePublicKey(file));
  return VerifyingKey::Parse(*key.algorithm, AsBytes(key.raw), backend);
}

}  // namespace pqsign
