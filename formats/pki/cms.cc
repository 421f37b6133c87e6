#include "formats/pki/cms.h"

#include <openssl/bytestring.h>
#include <openssl/nid.h>
#include <openssl/x509.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "core/algorithm.h"
#include "core/message.h"
#include "core/signature.h"
#include "formats/pki/asn1.h"
#include "formats/public_key.h"

namespace pqsign::pki {
namespace {

constexpr std::string_view kAlgorithmProtection = "1.2.840.113549.1.9.52";

// Far more than signed attributes, a request or a certificate take.
constexpr size_t kHeadSize = size_t{64} << 10;

std::string IssuerAndSerial(const Certificate& certificate) {
  return Sequence({certificate.issuer, certificate.serial});
}

std::string Attribute(std::string_view type, std::string value) {
  return Sequence({type, SetOf({std::move(value)})});
}

// RFC 6211. The second identifier is tagged [1] in place of SEQUENCE.
std::string AlgorithmProtection(std::string_view digest,
                                std::string signature) {
  signature.front() = '\xA1';
  return Sequence({digest, signature});
}

// The contents of each attribute's SET of values, by its type.
absl::StatusOr<std::map<std::string, std::string_view>> ReadAttributes(
    std::string_view der) {
  std::map<std::string, std::string_view> attributes;
  CBS whole = ToCbs(AsBytes(der));
  CBS in;
  bool valid = CBS_get_asn1(&whole, &in, CBS_ASN1_SET);
  while (valid && CBS_len(&in) != 0) {
    CBS attribute;
    CBS type;
    CBS values;
    valid = CBS_get_asn1(&in, &attribute, CBS_ASN1_SEQUENCE) &&
            CBS_get_asn1_element(&attribute, &type, CBS_ASN1_OBJECT) &&
            CBS_get_asn1(&attribute, &values, CBS_ASN1_SET) &&
            CBS_len(&attribute) == 0 &&
            attributes.emplace(View(type), View(values)).second;
  }
  if (!valid) return Invalid("a signed attribute is malformed or repeated");
  return attributes;
}

absl::StatusOr<Certificate> FindSigner(const SignedData& data,
                                       const Trust& trust) {
  for (const Certificates* source : {&data.certificates, &trust.roots}) {
    for (const Certificate& certificate : *source) {
      if (data.signer_id == IssuerAndSerial(certificate) ||
          data.signer_id == Element(Primitive(0), {certificate.key_id})) {
        return certificate;
      }
    }
  }
  return Invalid("the signer's certificate is not in it, and was not given");
}

// Whether `content` is the part of a request or a certificate that is signed.
bool IsX509Body(std::string_view content, std::string_view algorithm) {
  const std::string whole = Sequence({content, algorithm, BitString("")});
  return FromDer<X509_REQ>(d2i_X509_REQ, whole) != nullptr ||
         FromDer<X509>(d2i_X509, whole) != nullptr;
}

bool StartsAsJws(std::string_view content) {
  std::string header;
  return absl::WebSafeBase64Unescape(content.substr(0, content.find('.')),
                                     &header) &&
         absl::StrContains(header, R"("alg")");
}

absl::StatusOr<SignedData> DecodeFile(ByteView file) {
  ABSL_ASSIGN_OR_RETURN(const std::string ber,
                        DecodeObject(file, {kCmsLabel, "PKCS7", kGitLabel}));
  return SignedData::Decode(ber);
}

absl::Status NotTheSigners() {
  return absl::DataLossError("it is not a signature of this by that signer");
}

}  // namespace

absl::StatusOr<std::string> SignDetached(
    const Signer& signer, const Certificates& chain, absl::Time now,
    absl::FunctionRef<absl::Status(ContentSink)> content) {
  ABSL_RETURN_IF_ERROR(chain.front().CheckValidAt(now));
  ABSL_RETURN_IF_ERROR(CheckPurpose(chain.front(), Purpose::kSigningFiles));
  ABSL_ASSIGN_OR_RETURN(const EncodedPublicKey key,
                        DecodePublicKey(AsBytes(signer.public_key_info)));
  Digest digest = Digest::ToSignWith(*key.algorithm);
  ABSL_RETURN_IF_ERROR(content([&](ByteView piece) {
    digest.Update(piece);
    return absl::OkStatus();
  }));

  SignedData data;
  data.certificates = chain;
  data.signer_id = IssuerAndSerial(chain.front());
  data.digest_algorithm = digest.Identifier();
  data.signature_algorithm = signer.algorithm;
  data.attributes = SetOf(
      {Attribute(Oid(NID_pkcs9_contentType), Oid(NID_pkcs7_data)),
       Attribute(Oid(NID_pkcs9_signingTime), Time(now)),
       Attribute(Oid(NID_pkcs9_messageDigest), OctetString(digest.Finish())),
       Attribute(
           Oid(kAlgorithmProtection),
           AlgorithmProtection(data.digest_algorithm, signer.algorithm))});
  ABSL_ASSIGN_OR_RETURN(data.signature, signer.sign(AsBytes(data.attributes)));
  return data.Encode();
}

bool IsDetachedSignature(ByteView file) {
  const absl::StatusOr<SignedData> data = DecodeFile(file);
  return data.ok() &&
         std::ranges::any_of(Algorithms(), [&](const Algorithm& algorithm) {
           return !algorithm.oid.empty() &&
                  data->signature_algorithm == AlgorithmIdentifier(algorithm);
         });
}

DetachedVerifier::DetachedVerifier(SignedData data, Certificate signer,
                                   VerifyingKey key, const Trust& trust)
    : data_(std::move(data)),
      signer_(std::move(signer)),
      key_(std::move(key)),
      trust_(&trust) {}

absl::StatusOr<DetachedVerifier> DetachedVerifier::Create(
    ByteView file, const Certificates& others, const Trust& trust) {
  if (AsText(file).starts_with("MIME-Version:")) {
    return Invalid("this is S/MIME: have OpenSSL write -outform PEM or DER");
  }
  ABSL_ASSIGN_OR_RETURN(SignedData data, DecodeFile(file));
  data.certificates.insert(data.certificates.end(), others.begin(),
                           others.end());
  ABSL_ASSIGN_OR_RETURN(Certificate signer, FindSigner(data, trust));
  ABSL_ASSIGN_OR_RETURN(VerifyingKey key,
                        ParsePublicKey(AsBytes(signer.public_key_info)));
  if (data.signature_algorithm != AlgorithmIdentifier(key.algorithm())) {
    return Invalid("its algorithm is not that of the signer's key, ",
                   key.algorithm().name);
  }
  // Any certificate or CRL that it has issued would pass as signed content.
  if (data.attributes.empty() && signer.is_authority) {
    return Invalid("a CA's signature must have signed attributes");
  }
  DetachedVerifier verifier(std::move(data), std::move(signer), std::move(key),
                            trust);
  if (verifier.data_.attributes.empty()) {
    ABSL_ASSIGN_OR_RETURN(verifier.hasher_,
                          MessageHasher::Create(verifier.key_));
  } else {
    ABSL_ASSIGN_OR_RETURN(verifier.digest_,
                          Digest::Named(verifier.data_.digest_algorithm));
  }
  return verifier;
}

void DetachedVerifier::Update(ByteView piece) {
  if (digest_.has_value()) {
    digest_->Update(piece);
  } else {
    hasher_->Update(piece);
    head_ += AsText(piece).substr(0, kHeadSize - head_.size());
    if (dots_ < 2) dots_ += std::ranges::count(piece, '.');
  }
}

absl::Status DetachedVerifier::CheckAttributesSigned() {
  if (!Verify(key_, *Message::Pure(AsBytes(data_.attributes)),
              AsBytes(data_.signature))) {
    return NotTheSigners();
  }
  ABSL_ASSIGN_OR_RETURN(auto attributes, ReadAttributes(data_.attributes));
  if (attributes[Oid(NID_pkcs9_contentType)] != Oid(NID_pkcs7_data)) {
    return Invalid("the content type that was signed is not plain data");
  }
  if (const auto stated = attributes.find(Oid(kAlgorithmProtection));
      stated != attributes.end() &&
      stated->second != AlgorithmProtection(data_.digest_algorithm,
                                            data_.signature_algorithm)) {
    return Invalid("its algorithms are not those that were signed");
  }
  if (attributes[Oid(NID_pkcs9_messageDigest)] !=
      OctetString(digest_->Finish())) {
    return absl::DataLossError(
        "it is for other contents (OpenSSL changes line ends before it signs, "
        "unless it is given -binary)");
  }
  return absl::OkStatus();
}

absl::Status DetachedVerifier::CheckContentSigned() {
  // Anyone can strip the attributes from a signature, and offer them as
  // content.
  if (const auto attributes = ReadAttributes(head_);
      attributes.ok() && attributes->contains(Oid(NID_pkcs9_messageDigest))) {
    return absl::DataLossError(
        "the content is the signed attributes of another signature");
  }
  // A leaf's key, too, has signed its request or its own certificate.
  if (IsX509Body(head_, data_.signature_algorithm)) {
    return absl::DataLossError(
        "the content is the signed part of a request or a certificate");
  }
  if (dots_ == 1 && StartsAsJws(head_)) {
    return absl::DataLossError("the content is the signed part of a JWS");
  }
  return Verify(key_, hasher_->Finish(), AsBytes(data_.signature))
             ? absl::OkStatus()
             : NotTheSigners();
}

absl::Status DetachedVerifier::Finish() {
  ABSL_RETURN_IF_ERROR(digest_.has_value() ? CheckAttributesSigned()
                                           : CheckContentSigned());
  return CheckChain(signer_, data_.certificates, *trust_,
                    Purpose::kSigningFiles);
}

}  // namespace pqsign::pki
