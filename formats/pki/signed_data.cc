#include "formats/pki/signed_data.h"

#include <openssl/bytestring.h>
#include <openssl/nid.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/match.h"
#include "formats/pki/asn1.h"

namespace pqsign::pki {
namespace {

constexpr size_t kMaxNesting = 16;
constexpr size_t kMaxCertificates = 64;

// With one signer and plain data, the version says how the signer is named.
constexpr uint64_t kBySerial = 1;
constexpr uint64_t kByKeyId = 3;

// The signed attributes are stored under [0], and signed under SET.
constexpr char kStoredTag = '\xA0';
constexpr char kSignedTag = '\x31';

absl::Status Malformed() {
  return Invalid("this is not a well-formed CMS signature");
}

// Streaming writers, such as Bouncy Castle, leave the outer lengths open. An
// element that states its length is copied as it is.
absl::StatusOr<std::string> CloseLengths(std::string_view ber) {
  struct Open {
    unsigned tag;
    std::string contents;
  };
  std::vector<Open> open(1);
  for (CBS in = ToCbs(AsBytes(ber)); CBS_len(&in) != 0;) {
    CBS element;
    unsigned tag = 0;
    size_t header_size = 0;
    int is_ber = 0;
    int indefinite = 0;
    if (open.size() > 1 && View(in).starts_with(std::string_view("\0\0", 2))) {
      CBS_skip(&in, 2);
      const std::string closed =
          Element(open.back().tag, {open.back().contents});
      open.pop_back();
      open.back().contents += closed;
    } else if (open.size() > kMaxNesting ||
               !CBS_get_any_ber_asn1_element(&in, &element, &tag, &header_size,
                                             &is_ber, &indefinite)) {
      return Malformed();
    } else if (indefinite != 0) {
      open.push_back({tag, ""});
    } else {
      open.back().contents += View(element);
    }
  }
  if (open.size() != 1) return Malformed();
  return std::move(open.front().contents);
}

bool Take(CBS* in, unsigned tag, std::string& element) {
  CBS found;
  if (!CBS_get_asn1_element(in, &found, tag)) return false;
  element = View(found);
  return true;
}

bool TakeOptional(CBS* in, unsigned tag, std::string& element) {
  return !CBS_peek_asn1_tag(in, tag) || Take(in, tag, element);
}

absl::Status CheckDetached(CBS content) {
  std::string type;
  if (!Take(&content, CBS_ASN1_OBJECT, type)) return Malformed();
  if (type != Oid(NID_pkcs7_data)) {
    return Invalid("it signs a structure of another protocol, not plain data");
  }
  if (CBS_len(&content) != 0) {
    return Invalid("it holds its own content, so it is not detached");
  }
  return absl::OkStatus();
}

absl::Status ReadCertificates(CBS in, Certificates& certificates) {
  for (std::string der; CBS_len(&in) != 0;) {
    if (certificates.size() == kMaxCertificates) {
      return Invalid("it holds over ", kMaxCertificates, " certificates");
    }
    if (!Take(&in, CBS_ASN1_SEQUENCE, der)) return Malformed();
    ABSL_ASSIGN_OR_RETURN(certificates.emplace_back(), Certificate::Parse(der));
  }
  return absl::OkStatus();
}

absl::Status ReadSigner(CBS signers, uint64_t wanted_version, SignedData& out) {
  CBS in;
  CBS signature;
  std::string unsigned_attributes;
  uint64_t version = 0;
  if (!CBS_get_asn1(&signers, &in, CBS_ASN1_SEQUENCE) ||
      CBS_len(&signers) != 0) {
    return Invalid("it must have exactly one signer");
  }
  if (!CBS_get_asn1_uint64(&in, &version) || version != wanted_version ||
      !Take(&in, version == kByKeyId ? Primitive(0) : CBS_ASN1_SEQUENCE,
            out.signer_id) ||
      !Take(&in, CBS_ASN1_SEQUENCE, out.digest_algorithm) ||
      !TakeOptional(&in, Constructed(0), out.attributes) ||
      !Take(&in, CBS_ASN1_SEQUENCE, out.signature_algorithm) ||
      !CBS_get_asn1(&in, &signature, CBS_ASN1_OCTETSTRING) ||
      !TakeOptional(&in, Constructed(1), unsigned_attributes) ||
      CBS_len(&in) != 0) {
    return Malformed();
  }
  if (!out.attributes.empty()) out.attributes.front() = kSignedTag;
  out.signature = View(signature);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SignedData> SignedData::Decode(std::string_view ber) {
  ABSL_ASSIGN_OR_RETURN(const std::string der, CloseLengths(ber));
  CBS outer;
  CBS wrapped;
  CBS in;
  uint64_t version = 0;
  CBS digests;
  CBS content;
  CBS certificates = {};
  CBS signers;
  std::string type;
  std::string crls;
  if (!OpenSequence(AsBytes(der), &outer) ||
      !Take(&outer, CBS_ASN1_OBJECT, type) || type != Oid(NID_pkcs7_signed) ||
      !CBS_get_asn1(&outer, &wrapped, Constructed(0)) || CBS_len(&outer) != 0 ||
      !OpenSequence(ToBytes(wrapped), &in) ||
      !CBS_get_asn1_uint64(&in, &version) ||
      (version != kBySerial && version != kByKeyId) ||
      !CBS_get_asn1(&in, &digests, CBS_ASN1_SET) ||
      !CBS_get_asn1(&in, &content, CBS_ASN1_SEQUENCE) ||
      !CBS_get_optional_asn1(&in, &certificates, nullptr, Constructed(0)) ||
      !TakeOptional(&in, Constructed(1), crls) ||
      !CBS_get_asn1(&in, &signers, CBS_ASN1_SET) || CBS_len(&in) != 0) {
    return Malformed();
  }
  SignedData read;
  ABSL_RETURN_IF_ERROR(CheckDetached(content));
  ABSL_RETURN_IF_ERROR(ReadCertificates(certificates, read.certificates));
  ABSL_RETURN_IF_ERROR(ReadSigner(signers, version, read));
  if (!absl::StrContains(View(digests), read.digest_algorithm))
    return Malformed();
  return read;
}

std::string SignedData::Encode() const {
  std::string stored_attributes = attributes;
  if (!attributes.empty()) stored_attributes.front() = kStoredTag;
  std::vector<std::string> chain;
  chain.reserve(certificates.size());
  for (const Certificate& certificate : certificates) {
    chain.push_back(certificate.der);
  }
  const std::string signer = Sequence(
      {Integer(kBySerial), signer_id, digest_algorithm, stored_attributes,
       signature_algorithm, OctetString(signature)});
  const std::string body =
      Sequence({Integer(kBySerial), SetOf({digest_algorithm}),
                Sequence({Oid(NID_pkcs7_data)}),
                SetOf(std::move(chain), Constructed(0)), SetOf({signer})});
  return Sequence({Oid(NID_pkcs7_signed), Element(Constructed(0), {body})});
}

}  // namespace pqsign::pki
