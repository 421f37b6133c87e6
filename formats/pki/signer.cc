#include "formats/pki/signer.h"

#include <openssl/bytestring.h>
#include <openssl/evp.h>
#include <openssl/nid.h>
#include <openssl/obj.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "absl/status/status_macros.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/signature.h"
#include "formats/der.h"
#include "formats/pki/asn1.h"
#include "formats/public_key.h"

namespace pqsign::pki {
namespace {

constexpr int kLeastRsaBits = 2048;
constexpr int kLeastCurveBits = 256;

constexpr std::array kClassicalSignatures = {NID_sha256WithRSAEncryption,
                                             NID_sha384WithRSAEncryption,
                                             NID_sha512WithRSAEncryption,
                                             NID_ecdsa_with_SHA256,
                                             NID_ecdsa_with_SHA384,
                                             NID_ecdsa_with_SHA512,
                                             NID_ED25519};
constexpr std::array kPssHashes = {NID_sha256, NID_sha384, NID_sha512};

absl::Status BadSignature() { return Invalid("the signature does not verify"); }

// Reads an AlgorithmIdentifier's OID, and leaves `in` at its parameters.
bool EnterIdentifier(CBS* in, CBS* oid) {
  CBS fields;
  if (!CBS_get_asn1(in, &fields, CBS_ASN1_SEQUENCE)) return false;
  *in = fields;
  return CBS_get_asn1(in, oid, CBS_ASN1_OBJECT);
}

// BoringSSL would also take MD5 and SHA-1.
absl::Status CheckClassicalAlgorithm(CBS in) {
  CBS oid;
  if (!EnterIdentifier(&in, &oid)) return BadSignature();
  const int nid = OBJ_cbs2nid(&oid);
  if (std::ranges::count(kClassicalSignatures, nid) > 0) {
    return absl::OkStatus();
  }
  CBS parameters;
  CBS hash;
  CBS hash_oid;
  if (nid == NID_rsassaPss &&
      CBS_get_asn1(&in, &parameters, CBS_ASN1_SEQUENCE) &&
      CBS_get_asn1(&parameters, &hash, Constructed(0)) &&
      EnterIdentifier(&hash, &hash_oid) &&
      std::ranges::count(kPssHashes, OBJ_cbs2nid(&hash_oid)) > 0) {
    return absl::OkStatus();
  }
  return Invalid("the signature is ", DescribeOid(oid),
                 ", and RSA and ECDSA need SHA-256, SHA-384 or SHA-512");
}

absl::Status CheckClassicalKey(const EVP_PKEY* key) {
  const int type = EVP_PKEY_id(key);
  const int bits = EVP_PKEY_bits(key);
  if (type == EVP_PKEY_ED25519 ||
      (type == EVP_PKEY_RSA && bits >= kLeastRsaBits) ||
      (type == EVP_PKEY_EC && bits >= kLeastCurveBits)) {
    return absl::OkStatus();
  }
  return Invalid("the key is ", OBJ_nid2ln(type), " of ", bits,
                 " bits, and a classical key must be Ed25519, ECDSA of at "
                 "least ",
                 kLeastCurveBits, " bits or RSA of at least ", kLeastRsaBits);
}

}  // namespace

std::string AlgorithmIdentifier(const Algorithm& algorithm) {
  return Encode(
      [&](CBB* out) { return WriteAlgorithmIdentifier(out, algorithm); });
}

absl::StatusOr<std::string> SignEnvelope(const Signer& signer,
                                         std::string_view contents) {
  ABSL_ASSIGN_OR_RETURN(const std::string signature,
                        signer.sign(AsBytes(contents)));
  return Sequence({contents, signer.algorithm, BitString(signature)});
}

absl::Status CheckEnvelope(std::string_view der,
                           std::string_view public_key_info,
                           absl::FunctionRef<int(EVP_PKEY*)> verify_classical) {
  CBS in;
  CBS contents;
  CBS algorithm;
  CBS signature;
  if (!OpenSequence(AsBytes(der), &in) ||
      !CBS_get_asn1_element(&in, &contents, CBS_ASN1_SEQUENCE) ||
      !CBS_get_asn1_element(&in, &algorithm, CBS_ASN1_SEQUENCE) ||
      !ReadByteAlignedBits(&in, &signature) || CBS_len(&in) != 0) {
    return Invalid("the signature is malformed");
  }

  CBS key_der = ToCbs(AsBytes(public_key_info));
  if (const bssl::UniquePtr<EVP_PKEY> key(EVP_parse_public_key(&key_der));
      key != nullptr && !DecodePublicKey(AsBytes(public_key_info)).ok()) {
    ABSL_RETURN_IF_ERROR(CheckClassicalKey(key.get()));
    ABSL_RETURN_IF_ERROR(CheckClassicalAlgorithm(algorithm));
    return verify_classical(key.get()) == 1 ? absl::OkStatus() : BadSignature();
  }

  const absl::StatusOr<VerifyingKey> key =
      ParsePublicKey(AsBytes(public_key_info));
  if (!key.ok()) {
    return Invalid("the key is not RSA, Ed25519 or ECDSA on a NIST curve, and ",
                   key.status().message());
  }
  const bool valid =
      View(algorithm) == AlgorithmIdentifier(key->algorithm()) &&
      Verify(*key, *Message::Pure(ToBytes(contents)), ToBytes(signature));
  return valid ? absl::OkStatus() : BadSignature();
}

}  // namespace pqsign::pki
