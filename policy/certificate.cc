#include "policy/certificate.h"

#include <openssl/asn1.h>
#include <openssl/err.h>
#include <openssl/mem.h>
#include <openssl/sha.h>
#include <openssl/x509.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/time/time.h"
#include "formats/pem.h"

namespace pqsign {
namespace {

void AddFact(const char* name, const ASN1_STRING* value, Subject& subject) {
  uint8_t* text = nullptr;
  const int size = ASN1_STRING_to_UTF8(&text, value);
  const bssl::UniquePtr<uint8_t> owner(text);
  if (size > 0) subject.facts.emplace(name, std::string(text, text + size));
}

void AddCommonNames(const X509* certificate, Subject& subject) {
  const X509_NAME* name = X509_get_subject_name(certificate);
  for (int i = -1;
       (i = X509_NAME_get_index_by_NID(name, NID_commonName, i)) >= 0;) {
    AddFact("common-name",
            X509_NAME_ENTRY_get_data(X509_NAME_get_entry(name, i)), subject);
  }
}

void AddAlternativeNames(const X509* certificate, Subject& subject) {
  const bssl::UniquePtr<GENERAL_NAMES> names(static_cast<GENERAL_NAMES*>(
      X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr)));
  if (names == nullptr) return;
  for (const GENERAL_NAME* name : names.get()) {
    if (name->type == GEN_DNS) AddFact("dns", name->d.dNSName, subject);
    if (name->type == GEN_URI) {
      AddFact("uri", name->d.uniformResourceIdentifier, subject);
    }
  }
}

bool IsSpiffeId(const std::pair<const std::string, std::string>& fact) {
  return fact.first == "uri" &&
         absl::StartsWithIgnoreCase(fact.second, "spiffe://");
}

}  // namespace

absl::StatusOr<Subject> SubjectOfCertificate(ByteView file) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<PemBlock> blocks, DecodeBlocks(file));
  const auto leaf =
      std::ranges::find(blocks, kCertificateLabel, &PemBlock::label);
  if (leaf == blocks.end()) {
    return absl::InvalidArgumentError("the file holds no certificate");
  }
  // BoringSSL notes that it does not know ML-DSA keys, and reads on.
  const absl::Cleanup forget_errors = ERR_clear_error;
  const uint8_t* der = leaf->der.data();
  const bssl::UniquePtr<X509> certificate(
      d2i_X509(nullptr, &der, static_cast<int64_t>(leaf->der.size())));
  const bssl::UniquePtr<ASN1_TIME> epoch(ASN1_TIME_set(nullptr, 0));
  int days = 0;
  int seconds = 0;
  if (certificate == nullptr ||
      !ASN1_TIME_diff(&days, &seconds, epoch.get(),
                      X509_get0_notAfter(certificate.get()))) {
    return absl::InvalidArgumentError("malformed X.509 certificate");
  }

  Subject subject = {
      .kind = SubjectKind::kCertificate,
      .expires = absl::FromUnixSeconds(seconds) + days * absl::Hours(24)};
  AddCommonNames(certificate.get(), subject);
  AddAlternativeNames(certificate.get(), subject);
  if (subject.facts.count("uri") > 1 &&
      std::ranges::any_of(subject.facts, IsSpiffeId)) {
    return absl::InvalidArgumentError(
        "a certificate with a SPIFFE ID can have no other URI");
  }
  std::array<uint8_t, SHA256_DIGEST_LENGTH> digest = {};
  SHA256(leaf->der.data(), leaf->der.size(), digest.data());
  subject.facts.emplace("sha256", absl::BytesToHexString(AsText(digest)));
  return subject;
}

}  // namespace pqsign
