#include "formats/pki/certificate.h"

#include <openssl/asn1.h>
#include <openssl/bytestring.h>
#include <openssl/sha.h>
#include <openssl/x509.h>
#include <openssl/x509v3.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "formats/certificate.h"
#include "formats/pem.h"
#include "formats/pki/asn1.h"
#include "formats/pki/dates.h"
#include "formats/pki/names.h"
#include "formats/pki/signer.h"

namespace pqsign::pki {
namespace {

std::string Hex(ByteView bytes) {
  return absl::AsciiStrToUpper(absl::BytesToHexString(AsText(bytes)));
}

bool IsConsistent(X509* x509) {
  const X509_ALGOR* outer = nullptr;
  X509_get0_signature(nullptr, &outer, x509);
  return X509_ALGOR_cmp(outer, X509_get0_tbs_sigalg(x509)) == 0 &&
         (X509_get_extension_flags(x509) & EXFLAG_INVALID) == 0;
}

}  // namespace

absl::StatusOr<Certificate> Certificate::Parse(std::string der) {
  Certificate read;
  read.der = std::move(der);
  ABSL_ASSIGN_OR_RETURN(const CertificateParts parts,
                        SplitCertificate(AsBytes(read.der)));
  read.x509 = FromDer<X509>(d2i_X509, read.der);
  X509* x509 = read.x509.get();
  if (x509 == nullptr || !IsConsistent(x509)) {
    return Invalid("malformed X.509 certificate");
  }
  read.serial = ToDer(i2d_ASN1_INTEGER, X509_get_serialNumber(x509));
  read.issuer = ToDer(i2d_X509_NAME, X509_get_issuer_name(x509));
  read.subject = ToDer(i2d_X509_NAME, X509_get_subject_name(x509));
  read.public_key_info = AsText(parts.subject_public_key_info);
  const ASN1_OCTET_STRING* key_id = X509_get0_subject_key_id(x509);
  read.key_id = key_id != nullptr ? std::string(AsText(Contents(key_id)))
                                  : KeyIdentifier(read.public_key_info);
  ABSL_ASSIGN_OR_RETURN(read.not_before, ReadTime(X509_get0_notBefore(x509)));
  ABSL_ASSIGN_OR_RETURN(read.not_after, ReadTime(X509_get0_notAfter(x509)));

  const bssl::UniquePtr<BASIC_CONSTRAINTS> constraints(
      static_cast<BASIC_CONSTRAINTS*>(
          X509_get_ext_d2i(x509, NID_basic_constraints, nullptr, nullptr)));
  read.is_authority = constraints != nullptr && constraints->ca != 0;
  if (read.is_authority && constraints->pathlen != nullptr) {
    // It is -1 if it overflows, and so limits nothing.
    const int64_t limit = ASN1_INTEGER_get(constraints->pathlen);
    if (limit >= 0) read.path_length = limit;
  }
  return read;
}

absl::Status Certificate::CheckValidAt(absl::Time time) const {
  if (time < not_before) {
    return absl::OutOfRangeError(absl::StrCat(
        Describe(), " is not valid before ", FormatDate(not_before)));
  }
  // The last second is included.
  if (time >= not_after + absl::Seconds(1)) {
    return absl::OutOfRangeError(
        absl::StrCat(Describe(), " expired at ", FormatDate(not_after)));
  }
  return absl::OkStatus();
}

absl::Status Certificate::CheckAuthority(KeyUsage usage) const {
  if (!is_authority) return Invalid(Describe(), " is not a CA's");
  if (Allows(usage)) return absl::OkStatus();
  return Invalid(Describe(), " lacks the key usage ",
                 usage == kCrlSigning ? "cRLSign" : "keyCertSign");
}

absl::Status Certificate::CheckSignedBy(const Certificate& authority) const {
  return CheckEnvelope(der, authority.public_key_info, [&](EVP_PKEY* key) {
    return X509_verify(x509.get(), key);
  });
}

bool Certificate::NamesAsIssuer(const Certificate& authority) const {
  return X509_NAME_cmp(X509_get_issuer_name(x509.get()),
                       X509_get_subject_name(authority.x509.get())) == 0;
}

bool Certificate::Allows(unsigned usages) const {
  return (X509_get_key_usage(x509.get()) & usages) != 0;
}

std::string Certificate::Describe() const {
  if (IsEmptyName(subject))
    return "the certificate with serial " + SerialText();
  return absl::StrCat("the certificate \"", SubjectText(), "\"");
}

std::string Certificate::SubjectText() const {
  return DescribeName(X509_get_subject_name(x509.get()));
}

std::string Certificate::IssuerText() const {
  return DescribeName(X509_get_issuer_name(x509.get()));
}

std::string Certificate::SerialText() const {
  return Hex(Contents(X509_get0_serialNumber(x509.get())));
}

std::string Certificate::Fingerprint() const {
  std::array<uint8_t, SHA256_DIGEST_LENGTH> digest = {};
  SHA256(AsBytes(der).data(), der.size(), digest.data());
  return Hex(digest);
}

absl::StatusOr<Certificates> ParseCertificates(ByteView file) {
  ABSL_ASSIGN_OR_RETURN(std::vector<std::string> objects,
                        DecodeObjects(file, {kCertificateLabel}));
  Certificates certificates;
  for (std::string& der : objects) {
    ABSL_ASSIGN_OR_RETURN(certificates.emplace_back(),
                          Certificate::Parse(std::move(der)));
  }
  return certificates;
}

std::string KeyIdentifier(std::string_view public_key_info) {
  CBS in;
  CBS bits;
  if (!OpenSequence(AsBytes(public_key_info), &in) ||
      !CBS_get_asn1(&in, nullptr, CBS_ASN1_SEQUENCE) ||
      !ReadByteAlignedBits(&in, &bits)) {
    bits = ToCbs(AsBytes(public_key_info));
  }
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  SHA1(CBS_data(&bits), CBS_len(&bits), AsMutableBytes(digest).data());
  return digest;
}

std::string AuthorityKeyExtension(std::string_view key_id) {
  return Extension(NID_authority_key_identifier, Critical::kNo,
                   Sequence({Element(Primitive(0), {key_id})}));
}

}  // namespace pqsign::pki
