// The classical halves of the composites, straight from BoringSSL.

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "bench/papers/operations.h"
#include "openssl/curve25519.h"
#include "openssl/digest.h"
#include "openssl/ec_key.h"
#include "openssl/ecdsa.h"
#include "openssl/nid.h"

namespace pqsign::bench {
namespace {

using Bytes = std::vector<uint8_t>;

Operations Ed25519() {
  std::array<uint8_t, ED25519_PUBLIC_KEY_LEN> public_key;
  std::array<uint8_t, ED25519_PRIVATE_KEY_LEN> private_key;
  ED25519_keypair(public_key.data(), private_key.data());
  const auto sign = [private_key] {
    std::array<uint8_t, ED25519_SIGNATURE_LEN> signature;
    CHECK(ED25519_sign(signature.data(), kMessage.data(), kMessage.size(),
                       private_key.data()));
    return signature;
  };
  const auto verify = [public_key, signature = sign()] {
    CHECK(ED25519_verify(kMessage.data(), kMessage.size(), signature.data(),
                         public_key.data()));
  };
  return {{"sign", {sign}}, {"verify", {verify}}};
}

Bytes Digest(const EVP_MD* hash) {
  Bytes digest(EVP_MD_size(hash));
  CHECK(EVP_Digest(kMessage.data(), kMessage.size(), digest.data(), nullptr,
                   hash, nullptr));
  return digest;
}

Operations Ecdsa(int curve, const EVP_MD* hash) {
  const std::shared_ptr<EC_KEY> key(EC_KEY_new_by_curve_name(curve),
                                    EC_KEY_free);
  CHECK(key != nullptr && EC_KEY_generate_key(key.get()));
  const auto sign = [key, hash] {
    const Bytes digest = Digest(hash);
    Bytes signature(ECDSA_size(key.get()));
    unsigned size = 0;
    CHECK(ECDSA_sign(0, digest.data(), digest.size(), signature.data(), &size,
                     key.get()));
    signature.resize(size);
    return signature;
  };
  const auto verify = [key, hash, signature = sign()] {
    const Bytes digest = Digest(hash);
    CHECK(ECDSA_verify(0, digest.data(), digest.size(), signature.data(),
                       signature.size(), key.get()));
  };
  return {{"sign", {sign}}, {"verify", {verify}}};
}

}  // namespace

Operations ClassicalOperations(std::string_view name) {
  if (name == "ECDSA-P256") return Ecdsa(NID_X9_62_prime256v1, EVP_sha256());
  if (name == "ECDSA-P384") return Ecdsa(NID_secp384r1, EVP_sha384());
  if (name == "ECDSA-P521") return Ecdsa(NID_secp521r1, EVP_sha512());
  CHECK_EQ(name, "Ed25519");
  return Ed25519();
}

}  // namespace pqsign::bench
