#include "tests/fuzz/authority.h"

#include <openssl/curve25519.h>
#include <openssl/nid.h>

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/log/check.h"
#include "formats/pki/asn1.h"
#include "formats/pki/issuance.h"
#include "formats/pki/names.h"
#include "formats/public_key.h"
#include "tests/fuzz/keys.h"

namespace pqsign::fuzz {

using pki::AltName;

const pki::Signer& Ed25519Signer() {
  static const pki::Signer kSigner = [] {
    const std::array<uint8_t, 32> seed = {};
    std::array<uint8_t, ED25519_PUBLIC_KEY_LEN> public_key;
    std::array<uint8_t, ED25519_PRIVATE_KEY_LEN> key;
    ED25519_keypair_from_seed(public_key.data(), key.data(), seed.data());
    const auto sign = [key](ByteView message) {
      std::string signature(ED25519_SIGNATURE_LEN, '\0');
      CHECK(ED25519_sign(AsMutableBytes(signature).data(), message.data(),
                         message.size(), key.data()));
      return signature;
    };
    const std::string algorithm = pki::Sequence({pki::Oid(NID_ED25519)});
    return pki::Signer{
        pki::Sequence({algorithm, pki::BitString(AsText(public_key))}),
        algorithm, sign};
  }();
  return kSigner;
}

const pki::Signer& MlDsaSigner() {
  static const Algorithm& algorithm = Named("ML-DSA-44");
  static const FixedKey kKey(algorithm);
  static const pki::Signer kSigner = {
      PublicKeyToDer(algorithm, kKey->public_key()),
      pki::AlgorithmIdentifier(algorithm),
      [](ByteView message) { return kKey.Sign(AsText(message)); }};
  return kSigner;
}

pki::Holder HolderOf(const pki::Signer& signer, std::string_view subject) {
  return {signer.public_key_info,
          pki::EncodeName(subject).value(),
          {{AltName::kDns, "a.test"},
           {AltName::kIp, "192.0.2.1"},
           {AltName::kEmail, "a@a.test"},
           {AltName::kUri, "spiffe://a.test/a"}}};
}

const pki::Certificate& Root() {
  static const pki::Certificate kRoot =
      pki::Issue(Ed25519Signer(), nullptr, HolderOf(Ed25519Signer(), "CN=Root"),
                 {.profile = pki::FindProfile("root").value(), .now = kNow})
          .value();
  return kRoot;
}

pki::Certificate Certify(const pki::Holder& holder, std::string_view profile,
                         const pki::Certificate& issuer) {
  return pki::Issue(Ed25519Signer(), &issuer, holder,
                    {.profile = pki::FindProfile(profile).value(), .now = kNow})
      .value();
}

pki::Trust TrustInRoot() {
  return {.roots = {Root()}, .crls = {}, .time = kNow};
}

}  // namespace pqsign::fuzz
