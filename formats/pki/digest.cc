#include "formats/pki/digest.h"

#include <openssl/bytestring.h>
#include <openssl/digest.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "core/backend.h"
#include "formats/pki/asn1.h"

namespace pqsign::pki {

struct Digest::Row {
  std::string_view name;  // As the core spells it.
  std::string_view oid;
  size_t size;
  const EVP_MD* (*sha2)();
  Shake (*shake)(Backend);
};

const Digest::Row Digest::kRows[] = {
    {"SHA2-512", "2.16.840.1.101.3.4.2.3", 64, EVP_sha512, nullptr},
    {"SHA2-384", "2.16.840.1.101.3.4.2.2", 48, EVP_sha384, nullptr},
    {"SHA2-256", "2.16.840.1.101.3.4.2.1", 32, EVP_sha256, nullptr},
    {"SHAKE-128", "2.16.840.1.101.3.4.2.11", 32, nullptr, Shake::Shake128},
    {"SHAKE-256", "2.16.840.1.101.3.4.2.12", 64, nullptr, Shake::Shake256},
};

Digest::Digest(const Row& row) : row_(&row) {
  if (row.shake != nullptr) {
    shake_ = row.shake(Backend::Fastest());
  } else {
    sha2_.reset(EVP_MD_CTX_new());
    CHECK(sha2_ && EVP_DigestInit_ex(sha2_.get(), row.sha2(), nullptr));
  }
}

Digest Digest::ToSignWith(const Algorithm& algorithm) {
  const Row* own = std::ranges::find(kRows, algorithm.own_prehash, &Row::name);
  return Digest(own == std::end(kRows) ? kRows[0] : *own);
}

absl::StatusOr<Digest> Digest::Named(std::string_view identifier) {
  // RFC 5754 has verifiers take NULL parameters too.
  const std::string null = Element(CBS_ASN1_NULL, {});
  for (const Row& row : kRows) {
    if (identifier == Sequence({Oid(row.oid)}) ||
        identifier == Sequence({Oid(row.oid), null})) {
      return Digest(row);
    }
  }
  CBS fields;
  CBS oid;
  const bool named = OpenSequence(AsBytes(identifier), &fields) &&
                     CBS_get_asn1(&fields, &oid, CBS_ASN1_OBJECT);
  return Invalid("the digest is ", named ? DescribeOid(oid) : "malformed",
                 ", not SHA-256, SHA-384, SHA-512, SHAKE128 or SHAKE256");
}

std::string Digest::Identifier() const { return Sequence({Oid(row_->oid)}); }

void Digest::Update(ByteView piece) {
  if (shake_.has_value()) {
    shake_->Absorb(piece);
  } else {
    EVP_DigestUpdate(sha2_.get(), piece.data(), piece.size());
  }
}

std::string Digest::Finish() {
  std::string digest(row_->size, '\0');
  if (shake_.has_value()) {
    shake_->Squeeze(AsMutableBytes(digest));
  } else {
    CHECK(EVP_DigestFinal_ex(sha2_.get(), AsMutableBytes(digest).data(),
                             nullptr));
  }
  return digest;
}

}  // namespace pqsign::pki
