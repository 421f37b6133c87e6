#include "formats/pki/request.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <openssl/asn1.h>
#include <openssl/bytestring.h>
#include <openssl/x509.h>
#include <openssl/x509v3.h>

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "formats/pki/asn1.h"

namespace pqsign::pki {
namespace {

// BoringSSL does not give out a key of a kind that it does not know.
bool FindPublicKey(std::string_view der, CBS* key) {
  CBS request;
  CBS info;
  return OpenSequence(AsBytes(der), &request) &&
         CBS_get_asn1(&request, &info, CBS_ASN1_SEQUENCE) &&
         CBS_get_asn1(&info, nullptr, CBS_ASN1_INTEGER) &&   // version
         CBS_get_asn1(&info, nullptr, CBS_ASN1_SEQUENCE) &&  // subject
         CBS_get_asn1_element(&info, key, CBS_ASN1_SEQUENCE);
}

AltName ToAltName(const GENERAL_NAME* name) {
  int type = 0;
  const void* value = GENERAL_NAME_get0_value(name, &type);
  if (type != GEN_EMAIL && type != GEN_DNS && type != GEN_URI &&
      type != GEN_IPADD) {
    return {AltName::kOther, ""};
  }
  const auto* string = static_cast<const ASN1_STRING*>(value);
  const uint8_t* bytes = ASN1_STRING_get0_data(string);
  const int size = ASN1_STRING_length(string);
  if (type != GEN_IPADD) {
    return {static_cast<AltName::Kind>(type), {bytes, bytes + size}};
  }
  std::array<char, INET6_ADDRSTRLEN> text = {};
  if (size == 4 || size == 16) {
    inet_ntop(size == 4 ? AF_INET : AF_INET6, bytes, text.data(), text.size());
  }
  return {AltName::kIp, text.data()};
}

absl::StatusOr<std::vector<AltName>> RequestedNames(X509_REQ* request) {
  const bssl::UniquePtr<STACK_OF(X509_EXTENSION)> extensions(
      X509_REQ_get_extensions(request));
  constexpr int kAbsent = -1;
  int critical = kAbsent;
  const bssl::UniquePtr<GENERAL_NAMES> names(
      static_cast<GENERAL_NAMES*>(X509V3_get_d2i(
          extensions.get(), NID_subject_alt_name, &critical, nullptr)));
  std::vector<AltName> found;
  if (critical == kAbsent) return found;
  if (names == nullptr) {
    return Invalid("the request's subjectAltName is malformed or repeated");
  }
  for (const GENERAL_NAME* name : names.get()) found.push_back(ToAltName(name));
  return found;
}

}  // namespace

absl::StatusOr<std::string> AltNamesExtension(const Holder& holder) {
  if (holder.alt_names.empty()) return "";
  ABSL_ASSIGN_OR_RETURN(const std::string names,
                        EncodeAltNames(holder.alt_names));
  return Extension(NID_subject_alt_name,
                   IsEmptyName(holder.subject) ? Critical::kYes : Critical::kNo,
                   names);
}

absl::StatusOr<std::string> MakeRequest(const Signer& signer,
                                        const Holder& holder) {
  ABSL_ASSIGN_OR_RETURN(const std::string names, AltNamesExtension(holder));
  const std::string wanted =
      names.empty() ? ""
                    : Sequence({Oid(NID_ext_req), SetOf({Sequence({names})})});
  return SignEnvelope(
      signer, Sequence({Integer(0), holder.subject, holder.public_key_info,
                        Element(Constructed(0), {wanted})}));
}

absl::StatusOr<Holder> ParseRequest(ByteView file) {
  ABSL_ASSIGN_OR_RETURN(
      const std::string der,
      DecodeObject(file, {kRequestLabel, "NEW CERTIFICATE REQUEST"}));
  const auto request = FromDer<X509_REQ>(d2i_X509_REQ, der);
  CBS key;
  if (request == nullptr || !FindPublicKey(der, &key)) {
    return Invalid("this is not a well-formed certificate request");
  }
  const absl::Status proof =
      CheckEnvelope(der, View(key), [&](EVP_PKEY* classical) {
        return X509_REQ_verify(request.get(), classical);
      });
  if (!proof.ok()) {
    return Invalid("the request does not prove possession of its key: ",
                   proof.message());
  }
  Holder holder;
  holder.public_key_info = View(key);
  ABSL_ASSIGN_OR_RETURN(holder.subject,
                        CopyName(X509_REQ_get_subject_name(request.get())));
  ABSL_ASSIGN_OR_RETURN(holder.alt_names, RequestedNames(request.get()));
  return holder;
}

}  // namespace pqsign::pki
