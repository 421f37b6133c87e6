#include "formats/private_key.h"

#include <openssl/bytestring.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "core/algorithm.h"
#include "formats/der.h"
#include "formats/pem.h"

namespace pqsign {
namespace {

constexpr unsigned kSeedTag = CBS_ASN1_CONTEXT_SPECIFIC;
constexpr unsigned kAttributesTag =
    CBS_ASN1_CONTEXT_SPECIFIC | CBS_ASN1_CONSTRUCTED;
constexpr unsigned kPublicKeyTag = CBS_ASN1_CONTEXT_SPECIFIC | 1U;

// Views into the DER. At least one of the first two is set.
struct KeyFields {
  std::optional<ByteView> seed = {};
  std::optional<ByteView> expanded = {};
  std::optional<ByteView> public_key = {};
};

absl::Status Malformed() {
  return absl::InvalidArgumentError("malformed PKCS#8 private key");
}

absl::Status Inconsistent(std::string_view cause) {
  return absl::InvalidArgumentError(
      absl::StrCat("inconsistent private key: ", cause));
}

std::optional<ByteView> ReadField(CBS* in, unsigned tag) {
  CBS field;
  if (!CBS_peek_asn1_tag(in, tag) || !CBS_get_asn1(in, &field, tag)) {
    return std::nullopt;
  }
  return ToBytes(field);
}

// RFC 9881's ML-DSA-PrivateKey CHOICE.
absl::StatusOr<KeyFields> ReadChoice(const Algorithm& algorithm, CBS in) {
  // Every tagged form is longer than this, so a bare seed is unambiguous.
  if (CBS_len(&in) == algorithm.seed_size) {
    return KeyFields{.seed = ToBytes(in)};
  }
  KeyFields fields;
  if (CBS both; OpenSequence(ToBytes(in), &both)) {
    fields.seed = ReadField(&both, CBS_ASN1_OCTETSTRING);
    fields.expanded = ReadField(&both, CBS_ASN1_OCTETSTRING);
    if (fields.seed && fields.expanded && CBS_len(&both) == 0) return fields;
  } else {
    fields.seed = ReadField(&in, kSeedTag);
    if (!fields.seed) fields.expanded = ReadField(&in, CBS_ASN1_OCTETSTRING);
    if ((fields.seed || fields.expanded) && CBS_len(&in) == 0) return fields;
  }
  return absl::InvalidArgumentError(
      "the private key is in none of RFC 9881's forms (seed, expandedKey or "
      "both)");
}

// What follows the algorithm in RFC 5958's OneAsymmetricKey.
absl::StatusOr<KeyFields> ReadKeyFields(const Algorithm& algorithm, CBS in) {
  CBS choice;
  if (!CBS_get_asn1(&in, &choice, CBS_ASN1_OCTETSTRING)) return Malformed();
  ABSL_ASSIGN_OR_RETURN(KeyFields fields, ReadChoice(algorithm, choice));
  if (CBS attributes;
      !CBS_get_optional_asn1(&in, &attributes, nullptr, kAttributesTag)) {
    return Malformed();
  }
  if (CBS_peek_asn1_tag(&in, kPublicKeyTag)) {
    CBS raw;
    if (!ReadByteAlignedBits(&in, &raw, kPublicKeyTag)) return Malformed();
    fields.public_key = ToBytes(raw);
  }
  if (CBS_len(&in) != 0) return Malformed();
  return fields;
}

// Derives the key from one field, and compares the others with it.
absl::StatusOr<VerifyingKey> CheckKey(const Algorithm& algorithm,
                                      const KeyFields& fields,
                                      Backend backend) {
  std::array<uint8_t, SigningKey::kStorageSize> storage;  // `key` wipes it.
  const absl::StatusOr<SigningKey> key =
      fields.seed
          ? SigningKey::FromSeed(algorithm, *fields.seed, storage, backend)
          : SigningKey::FromPrivateKey(algorithm,
                                       fields.expanded.value_or(ByteView()),
                                       storage, backend);
  if (!key.ok()) return key.status();
  if (fields.expanded && !key->HasPrivateKey(*fields.expanded)) {
    return Inconsistent("the expanded key does not follow from the seed");
  }
  if (fields.public_key &&
      !std::ranges::equal(*fields.public_key, key->verifying_key().encoded())) {
    return Inconsistent("the public key beside it belongs to another key");
  }
  return key->verifying_key();
}

WipedBytes Copy(std::optional<ByteView> field) {
  return field ? WipedBytes(field->begin(), field->end()) : WipedBytes();
}

}  // namespace

absl::StatusOr<PrivateKeyFile> ParsePrivateKey(ByteView file, Backend backend) {
  ABSL_ASSIGN_OR_RETURN(const PemBlock block,
                        DecodeOneBlock(file, {kPrivateKeyLabel}));
  CBS in;
  uint64_t version = 0;  // 0 and 1 stand for v1 and v2.
  if (!OpenSequence(block.der, &in) || !CBS_get_asn1_uint64(&in, &version) ||
      version > 1) {
    return Malformed();
  }
  ABSL_ASSIGN_OR_RETURN(const Algorithm* algorithm,
                        ReadAlgorithmIdentifier(&in));
  ABSL_ASSIGN_OR_RETURN(const KeyFields fields, ReadKeyFields(*algorithm, in));
  ABSL_ASSIGN_OR_RETURN(const VerifyingKey verifying_key,
                        CheckKey(*algorithm, fields, backend));
  return PrivateKeyFile{
      .verifying_key = verifying_key,
      .seed = Copy(fields.seed),
      .expanded = fields.seed ? WipedBytes() : Copy(fields.expanded)};
}

}  // namespace pqsign
