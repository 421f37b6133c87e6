#include "formats/private_key.h"

#include <openssl/bytestring.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "common/key_pair.h"
#include "core/algorithm.h"
#include "core/keys.h"
#include "formats/der.h"
#include "formats/pem.h"

namespace pqsign {
namespace {

constexpr unsigned kSeedTag = CBS_ASN1_CONTEXT_SPECIFIC;
constexpr unsigned kAttributesTag =
    CBS_ASN1_CONTEXT_SPECIFIC | CBS_ASN1_CONSTRUCTED;
constexpr unsigned kPublicKeyTag = CBS_ASN1_CONTEXT_SPECIFIC | 1U;

// Views into the file.
struct KeyFields {
  KeyForms forms;
  std::optional<ByteView> public_key = {};
};

absl::Status Malformed() {
  return absl::InvalidArgumentError("malformed PKCS#8 private key");
}

std::optional<ByteView> ReadField(CBS* in, unsigned tag) {
  CBS field;
  if (!CBS_peek_asn1_tag(in, tag) || !CBS_get_asn1(in, &field, tag)) {
    return std::nullopt;
  }
  return ToBytes(field);
}

absl::StatusOr<KeyForms> ReadPrivateKeyField(const Algorithm& algorithm,
                                             CBS in) {
  if (algorithm.bare_in_pkcs8 && algorithm.private_key_size != 0) {
    return KeyForms{.long_form = ToBytes(in)};
  }
  // Every tagged form is longer than a seed, so a bare one is unambiguous.
  if (algorithm.bare_in_pkcs8 || CBS_len(&in) == algorithm.seed_size) {
    return KeyForms{.seed = ToBytes(in)};
  }
  // RFC 9881's CHOICE.
  KeyForms forms;
  if (CBS both; OpenSequence(ToBytes(in), &both)) {
    forms.seed = ReadField(&both, CBS_ASN1_OCTETSTRING);
    forms.long_form = ReadField(&both, CBS_ASN1_OCTETSTRING);
    if (forms.seed && forms.long_form && CBS_len(&both) == 0) return forms;
  } else {
    forms.seed = ReadField(&in, kSeedTag);
    if (!forms.seed) forms.long_form = ReadField(&in, CBS_ASN1_OCTETSTRING);
    if ((forms.seed || forms.long_form) && CBS_len(&in) == 0) return forms;
  }
  return absl::InvalidArgumentError(
      "the private key is in none of RFC 9881's forms (seed, expandedKey or "
      "both)");
}

// What follows the algorithm in RFC 5958's OneAsymmetricKey.
absl::StatusOr<KeyFields> ReadKeyFields(const Algorithm& algorithm, CBS in) {
  CBS key;
  if (!CBS_get_asn1(&in, &key, CBS_ASN1_OCTETSTRING)) return Malformed();
  KeyFields fields;
  ABSL_ASSIGN_OR_RETURN(fields.forms, ReadPrivateKeyField(algorithm, key));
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

WipedBytes Copy(std::optional<ByteView> field) {
  return field ? WipedBytes(field->begin(), field->end()) : WipedBytes();
}

// Derives the key from one field, and compares the others with it.
absl::StatusOr<PrivateKeyFile> CheckKey(const Algorithm& algorithm,
                                        const KeyFields& fields,
                                        Backend backend) {
  const KeyForms& forms = fields.forms;
  std::array<uint8_t, SigningKey::kStorageSize> storage;  // `key` wipes it.
  ABSL_ASSIGN_OR_RETURN(const KeyPair key,
                        KeyPair::Expand(algorithm, forms, storage, backend));
  if (fields.public_key &&
      !std::ranges::equal(*fields.public_key, key.public_key())) {
    return absl::InvalidArgumentError(
        "inconsistent private key: the public key beside it belongs to another "
        "key");
  }
  return PrivateKeyFile{
      .algorithm = &algorithm,
      .public_key = std::string(AsText(key.public_key())),
      .seed = Copy(forms.seed),
      .expanded = forms.seed ? WipedBytes() : Copy(forms.long_form)};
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
  return CheckKey(*algorithm, fields, backend);
}

absl::StatusOr<PrivateKeyFile> ParseRawPrivateKey(const Algorithm& algorithm,
                                                  ByteView raw) {
  // Where both lengths are the same, the long form is the one that others
  // write.
  const bool is_seed = algorithm.private_key_size == 0 ||
                       (raw.size() == algorithm.seed_size &&
                        raw.size() != algorithm.private_key_size);
  return CheckKey(
      algorithm, {is_seed ? KeyForms{.seed = raw} : KeyForms{.long_form = raw}},
      Backend::Fastest());
}

}  // namespace pqsign
