#include "client/cli/tls_certificates.h"

#include <openssl/bio.h>
#include <openssl/digest.h>
#include <openssl/ec_key.h>
#include <openssl/evp.h>
#include <openssl/nid.h>
#include <openssl/pem.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "core/bytes.h"
#include "formats/pem.h"
#include "formats/pki/asn1.h"
#include "formats/pki/issuance.h"
#include "formats/pki/names.h"

// Only a failed allocation can fail a call into BoringSSL here. So those calls
// are CHECKed.

namespace pqsign {
namespace {

using Key = bssl::UniquePtr<EVP_PKEY>;

Key NewKey() {
  Key key(EVP_PKEY_new());
  const bssl::UniquePtr<EC_KEY> p256(
      EC_KEY_new_by_curve_name(NID_X9_62_prime256v1));
  CHECK(key && p256 && EC_KEY_generate_key(p256.get()) &&
        EVP_PKEY_set1_EC_KEY(key.get(), p256.get()));
  return key;
}

std::string PublicKeyInfo(const Key& key) {
  return pki::Encode(
      [&](CBB* out) { return EVP_marshal_public_key(out, key.get()); });
}

// It borrows `key`.
pki::Signer ToSigner(const Key& key) {
  return {
      PublicKeyInfo(key), pki::Sequence({pki::Oid(NID_ecdsa_with_SHA256)}),
      [&key](ByteView message) {
        bssl::ScopedEVP_MD_CTX context;
        size_t size = EVP_PKEY_size(key.get());
        std::string signature(size, '\0');
        CHECK(EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr,
                                 key.get()) &&
              EVP_DigestSign(context.get(), AsMutableBytes(signature).data(),
                             &size, message.data(), message.size()));
        signature.resize(size);
        return signature;
      }};
}

absl::StatusOr<std::vector<pki::AltName>> ToAltNames(
    std::span<const std::string> hosts) {
  std::vector<pki::AltName> names;
  for (const std::string& host : hosts) {
    pki::AltName& name = names.emplace_back(pki::AltName::kIp, host);
    if (!pki::EncodeAltName(name).ok()) name.kind = pki::AltName::kDns;
    if (!pki::EncodeAltName(name).ok()) {
      return pki::Invalid(
          "the host \"", host,
          "\" is neither an ASCII DNS name nor an IP address; give one to each "
          "--host, with no port");
    }
  }
  return names;
}

WipedBytes ToPem(const pki::Certificate& certificate) {
  const std::string pem =
      EncodePem(kCertificateLabel, AsBytes(certificate.der));
  return {pem.begin(), pem.end()};
}

// BoringSSL wipes its buffers as it frees them.
WipedBytes ToPem(const Key& key) {
  const bssl::UniquePtr<BIO> out(BIO_new(BIO_s_mem()));
  const uint8_t* text = nullptr;
  size_t size = 0;
  CHECK(out &&
        PEM_write_bio_PKCS8PrivateKey(out.get(), key.get(), nullptr, nullptr, 0,
                                      nullptr, nullptr) &&
        BIO_mem_contents(out.get(), &text, &size));
  return {text, text + size};
}

}  // namespace

absl::StatusOr<TlsCertificates> MakeTlsCertificates(
    std::span<const std::string> hosts, int days) {
  ABSL_ASSIGN_OR_RETURN(const auto names, ToAltNames(hosts));
  const Key ca_key = NewKey();
  const pki::Signer signer = ToSigner(ca_key);
  // In whole seconds, as the CA's end will be, so that the leaves fit in it.
  const absl::Time now =
      absl::FromUnixSeconds(absl::ToUnixSeconds(absl::Now()));
  const auto terms = [&](std::string_view profile, std::optional<int> length) {
    return pki::Terms{.profile = *pki::FindProfile(profile),
                      .days = days,
                      .path_length = length,
                      .now = now};
  };
  ABSL_ASSIGN_OR_RETURN(
      const pki::Certificate ca,
      pki::Issue(signer, nullptr,
                 {signer.public_key_info, *pki::EncodeName("CN=pqsign CA"), {}},
                 terms("root", 0)));

  const auto issue = [&](const std::string& role,
                         std::vector<pki::AltName> alt_names)
      -> absl::StatusOr<TlsCertificates::Identity> {
    const Key key = NewKey();
    const pki::Holder holder = {PublicKeyInfo(key),
                                *pki::EncodeName("CN=pqsign " + role),
                                std::move(alt_names)};
    ABSL_ASSIGN_OR_RETURN(
        const pki::Certificate leaf,
        pki::Issue(signer, &ca, holder, terms(role, std::nullopt)));
    return TlsCertificates::Identity{ToPem(leaf), ToPem(key)};
  };
  TlsCertificates made;
  made.ca = ToPem(ca);
  ABSL_ASSIGN_OR_RETURN(made.server, issue("server", names));
  ABSL_ASSIGN_OR_RETURN(made.client, issue("client", {}));
  return made;
}

}  // namespace pqsign
