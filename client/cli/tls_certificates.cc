#include "client/cli/tls_certificates.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <openssl/asn1.h>
#include <openssl/bio.h>
#include <openssl/bn.h>
#include <openssl/ec_key.h>
#include <openssl/evp.h>
#include <openssl/nid.h>
#include <openssl/pem.h>
#include <openssl/x509.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/bytes.h"

// Past the check of the host names, only a failed allocation can fail a call
// into BoringSSL here. So those calls are CHECKed.

namespace pqsign {
namespace {

constexpr int kSerialBits = 127;
constexpr int kClockSkewSeconds = 3600;

// An extension, in the syntax of OpenSSL's configuration files. Never the
// user's text, which could add to it.
using Extension = std::pair<int, const char*>;

struct Subject {
  bssl::UniquePtr<EVP_PKEY> key;
  bssl::UniquePtr<X509> certificate;
};

bool IsDnsLabel(std::string_view label) {
  return !label.empty() && label.size() <= 63 && !label.starts_with('-') &&
         !label.ends_with('-') && std::ranges::all_of(label, [](char c) {
           return absl::ascii_isalnum(c) || c == '-' || c == '_';
         });
}

bool IsDnsName(std::string_view name) {
  const std::vector<std::string_view> labels =
      absl::StrSplit(absl::StripPrefix(name, "*."), '.');
  // One that ends in a number is a mistyped IP address.
  return name.size() <= 253 && std::ranges::all_of(labels, IsDnsLabel) &&
         !std::ranges::all_of(labels.back(), absl::ascii_isdigit);
}

absl::StatusOr<bssl::UniquePtr<GENERAL_NAMES>> ToGeneralNames(
    std::span<const std::string> hosts) {
  bssl::UniquePtr<GENERAL_NAMES> names(GENERAL_NAMES_new());
  for (const std::string& host : hosts) {
    bssl::UniquePtr<GENERAL_NAME> name(GENERAL_NAME_new());
    CHECK(names != nullptr && name != nullptr);
    if (in6_addr ip; inet_pton(AF_INET, host.c_str(), &ip) == 1 ||
                     inet_pton(AF_INET6, host.c_str(), &ip) == 1) {
      GENERAL_NAME_set0_value(name.get(), GEN_IPADD,
                              a2i_IPADDRESS(host.c_str()));
    } else if (IsDnsName(host)) {
      ASN1_IA5STRING* text = ASN1_IA5STRING_new();
      CHECK(text != nullptr && ASN1_STRING_set(text, host.c_str(), -1));
      GENERAL_NAME_set0_value(name.get(), GEN_DNS, text);
    } else {
      return absl::InvalidArgumentError(absl::StrCat(
          "the host \"", host,
          "\" is neither an ASCII DNS name nor an IP address; give one to each "
          "--host, with no port"));
    }
    CHECK(bssl::PushToStack(names.get(), std::move(name)));
  }
  return names;
}

// A new key, and its certificate so far without an issuer or extensions.
Subject NewSubject(std::string_view common_name, int days) {
  Subject subject = {bssl::UniquePtr<EVP_PKEY>(EVP_PKEY_new()),
                     bssl::UniquePtr<X509>(X509_new())};
  X509* certificate = subject.certificate.get();
  const bssl::UniquePtr<EC_KEY> key(
      EC_KEY_new_by_curve_name(NID_X9_62_prime256v1));
  const bssl::UniquePtr<BIGNUM> serial(BN_new());
  CHECK(subject.key && certificate && key && serial);
  CHECK(EC_KEY_generate_key(key.get()) &&
        EVP_PKEY_set1_EC_KEY(subject.key.get(), key.get()));
  CHECK(
      BN_rand(serial.get(), kSerialBits, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY));
  const bssl::UniquePtr<ASN1_INTEGER> number(
      BN_to_ASN1_INTEGER(serial.get(), nullptr));
  CHECK(number && X509_set_serialNumber(certificate, number.get()) &&
        X509_set_version(certificate, X509_VERSION_3) &&
        X509_set_pubkey(certificate, subject.key.get()) &&
        X509_gmtime_adj(X509_getm_notBefore(certificate), -kClockSkewSeconds) &&
        X509_time_adj_ex(X509_getm_notAfter(certificate), days, 0, nullptr) &&
        X509_NAME_add_entry_by_NID(
            X509_get_subject_name(certificate), NID_commonName, MBSTRING_UTF8,
            AsBytes(common_name).data(), static_cast<int>(common_name.size()),
            -1, 0));
  return subject;
}

void Issue(const Subject& issuer, const Subject& subject,
           std::vector<Extension> extensions) {
  X509* certificate = subject.certificate.get();
  X509V3_CTX context;
  X509V3_set_ctx(&context, issuer.certificate.get(), certificate, nullptr,
                 nullptr, 0);
  X509V3_set_ctx_nodb(&context);
  extensions.emplace_back(NID_subject_key_identifier, "hash");
  extensions.emplace_back(NID_authority_key_identifier, "keyid:always");
  for (const auto& [nid, value] : extensions) {
    const bssl::UniquePtr<X509_EXTENSION> extension(
        X509V3_EXT_nconf_nid(nullptr, &context, nid, value));
    CHECK(extension && X509_add_ext(certificate, extension.get(), -1));
  }
  CHECK(X509_set_issuer_name(certificate,
                             X509_get_subject_name(issuer.certificate.get())) &&
        X509_sign(certificate, issuer.key.get(), EVP_sha256()));
}

std::vector<Extension> LeafExtensions(const char* purpose) {
  return {{NID_basic_constraints, "critical,CA:FALSE"},
          {NID_key_usage, "critical,digitalSignature"},
          {NID_ext_key_usage, purpose}};
}

// BoringSSL wipes its buffers as it frees them.
template <typename Writer>
WipedBytes Capture(Writer write) {
  const bssl::UniquePtr<BIO> out(BIO_new(BIO_s_mem()));
  const uint8_t* text = nullptr;
  size_t size = 0;
  CHECK(out && write(out.get()) && BIO_mem_contents(out.get(), &text, &size));
  return {text, text + size};
}

TlsCertificates::Identity ToPem(const Subject& subject) {
  return {.certificate = Capture([&](BIO* out) {
            return PEM_write_bio_X509(out, subject.certificate.get());
          }),
          .private_key = Capture([&](BIO* out) {
            return PEM_write_bio_PKCS8PrivateKey(
                out, subject.key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

}  // namespace

absl::StatusOr<TlsCertificates> MakeTlsCertificates(
    std::span<const std::string> hosts, int days) {
  ABSL_ASSIGN_OR_RETURN(const auto names, ToGeneralNames(hosts));

  const Subject ca = NewSubject("pqsign CA", days);
  Issue(ca, ca,
        {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
         {NID_key_usage, "critical,keyCertSign"}});

  const Subject server = NewSubject("pqsign server", days);
  CHECK(X509_add1_ext_i2d(server.certificate.get(), NID_subject_alt_name,
                          names.get(), /*crit=*/0, X509V3_ADD_DEFAULT) == 1);
  Issue(ca, server, LeafExtensions("serverAuth"));

  const Subject client = NewSubject("pqsign client", days);
  Issue(ca, client, LeafExtensions("clientAuth"));

  return TlsCertificates{.ca = ToPem(ca).certificate,
                         .server = ToPem(server),
                         .client = ToPem(client)};
}

}  // namespace pqsign
