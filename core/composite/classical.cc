#include "core/composite/classical.h"

#include <openssl/base.h>
#include <openssl/bn.h>
#include <openssl/bytestring.h>
#include <openssl/curve25519.h>
#include <openssl/digest.h>
#include <openssl/ec.h>
#include <openssl/ec_key.h>
#include <openssl/ecdsa.h>
#include <openssl/err.h>
#include <openssl/obj.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "absl/log/check.h"
#include "core/bytes.h"
#include "core/composite/schemes.h"
#include "core/composite/stack_heap.h"
#include "core/internal/declassify.h"

namespace pqsign::internal {
namespace {

int CurveOf(const ClassicalScheme& scheme) {
  return EC_curve_nist2nid(std::string(scheme.curve).c_str());
}

bssl::UniquePtr<EC_KEY> NewKey(const ClassicalScheme& scheme) {
  bssl::UniquePtr<EC_KEY> key(EC_KEY_new_by_curve_name(CurveOf(scheme)));
  CHECK(key != nullptr);
  return key;
}

// Null if the scalar is out of range. It must go before `heap` does.
bssl::UniquePtr<EC_KEY> PrivateKey(const ClassicalScheme& scheme,
                                   const uint8_t* scalar, StackHeap& heap) {
  bssl::UniquePtr<EC_KEY> key = NewKey(scheme);
  const bool in_range = heap.Serve([&] {
    const bssl::UniquePtr<BIGNUM> number(
        BN_bin2bn(scalar, scheme.secret_size, nullptr));
    // A scalar that is out of range is never used.
    return number != nullptr && Declassified(BN_is_zero(number.get())) == 0 &&
           Declassified(EC_KEY_set_private_key(key.get(), number.get())) == 1;
  });
  ERR_clear_error();
  if (!in_range) key.reset();
  return key;
}

// Null unless it is an uncompressed point on the curve.
bssl::UniquePtr<EC_KEY> PublicKey(const ClassicalScheme& scheme,
                                  const uint8_t* encoded) {
  bssl::UniquePtr<EC_KEY> key = NewKey(scheme);
  const EC_GROUP* group = EC_KEY_get0_group(key.get());
  const bssl::UniquePtr<EC_POINT> point(EC_POINT_new(group));
  if (EC_POINT_oct2point(group, point.get(), encoded, scheme.public_key_size,
                         nullptr) != 1 ||
      EC_KEY_set_public_key(key.get(), point.get()) != 1) {
    ERR_clear_error();
    key.reset();
  }
  return key;
}

struct Digest {
  Digest(const ClassicalScheme& scheme, ByteView message) {
    CHECK(EVP_Digest(message.data(), message.size(), bytes, &size,
                     Sha2(scheme.hash), nullptr));
  }

  uint8_t bytes[EVP_MAX_MD_SIZE];
  unsigned size = 0;
};

}  // namespace

const EVP_MD* Sha2(std::string_view name) {
  if (name == "SHA2-256") return EVP_sha256();
  return name == "SHA2-384" ? EVP_sha384() : EVP_sha512();
}

bool ClassicalPublicKey(const ClassicalScheme& scheme, const uint8_t* secret,
                        uint8_t* public_key) {
  if (!scheme.is_ecdsa()) {
    uint8_t unused[ED25519_PRIVATE_KEY_LEN];
    ED25519_keypair_from_seed(public_key, unused, secret);
    Declassify(public_key, scheme.public_key_size);  // It is the public key.
    return true;
  }
  StackHeap heap;
  const bssl::UniquePtr<EC_KEY> key = PrivateKey(scheme, secret, heap);
  if (key == nullptr) return false;
  const EC_GROUP* group = EC_KEY_get0_group(key.get());
  const bssl::UniquePtr<EC_POINT> point(EC_POINT_new(group));
  // It may make temporary numbers of the scalar. Its result says whether the
  // public point is on the curve.
  CHECK(Declassified(heap.Serve([&] {
    return EC_POINT_mul(group, point.get(), EC_KEY_get0_private_key(key.get()),
                        nullptr, nullptr, nullptr);
  })));
  CHECK(EC_POINT_point2oct(group, point.get(), POINT_CONVERSION_UNCOMPRESSED,
                           public_key, scheme.public_key_size, nullptr));
  Declassify(public_key, scheme.public_key_size);  // It is the public key.
  return true;
}

bool IsClassicalPublicKey(const ClassicalScheme& scheme,
                          const uint8_t* public_key) {
  return !scheme.is_ecdsa() || PublicKey(scheme, public_key) != nullptr;
}

// An ECDSA key is an ECPrivateKey (RFC 5915) with its curve and no public key.
const uint8_t* DecodeClassicalKey(const ClassicalScheme& scheme,
                                  ByteView private_key) {
  if (!scheme.is_ecdsa()) return private_key.data();
  CBS input;
  CBS key;
  CBS scalar;
  CBS parameters;
  CBS curve;
  uint64_t version = 0;
  CBS_init(&input, private_key.data(), private_key.size());
  const bool well_formed =
      CBS_get_asn1(&input, &key, CBS_ASN1_SEQUENCE) &&
      CBS_get_asn1_uint64(&key, &version) && version == 1 &&
      CBS_get_asn1(&key, &scalar, CBS_ASN1_OCTETSTRING) &&
      CBS_len(&scalar) == scheme.secret_size &&
      CBS_get_asn1(&key, &parameters,
                   CBS_ASN1_CONTEXT_SPECIFIC | CBS_ASN1_CONSTRUCTED) &&
      CBS_get_asn1(&parameters, &curve, CBS_ASN1_OBJECT) &&
      OBJ_cbs2nid(&curve) == CurveOf(scheme);
  // The caller has checked the length, which leaves room for nothing else.
  return well_formed ? CBS_data(&scalar) : nullptr;
}

size_t ClassicalSign(const ClassicalScheme& scheme, const uint8_t* secret,
                     const uint8_t* public_key, ByteView message,
                     uint8_t* signature) {
  if (!scheme.is_ecdsa()) {
    uint8_t key[ED25519_PRIVATE_KEY_LEN];
    std::memcpy(key, secret, scheme.secret_size);
    std::memcpy(key + scheme.secret_size, public_key, scheme.public_key_size);
    return ED25519_sign(signature, message.data(), message.size(), key) == 1
               ? ED25519_SIGNATURE_LEN
               : 0;
  }
  // BoringSSL hedges the nonce with the key and the digest, and keeps it on the
  // stack.
  StackHeap heap;
  const bssl::UniquePtr<EC_KEY> key = PrivateKey(scheme, secret, heap);
  if (key == nullptr) return 0;
  const Digest digest(scheme, message);
  const bssl::UniquePtr<ECDSA_SIG> pair(
      ECDSA_do_sign(digest.bytes, digest.size, key.get()));
  bssl::ScopedCBB der;
  size_t size = 0;
  const bool done =
      pair != nullptr &&
      CBB_init_fixed(der.get(), signature, scheme.signature_size) &&
      ECDSA_SIG_marshal(der.get(), pair.get()) &&
      CBB_finish(der.get(), nullptr, &size);
  return done ? Declassified(size) : 0;  // It is about to be published.
}

bool ClassicalVerify(const ClassicalScheme& scheme, const uint8_t* public_key,
                     ByteView message, ByteView signature) {
  if (!scheme.is_ecdsa()) {
    return signature.size() == ED25519_SIGNATURE_LEN &&
           ED25519_verify(message.data(), message.size(), signature.data(),
                          public_key) == 1;
  }
  const bssl::UniquePtr<EC_KEY> key = PublicKey(scheme, public_key);
  const Digest digest(scheme, message);
  // It refuses all but DER.
  const bool valid =
      key != nullptr &&
      ECDSA_verify(0, digest.bytes, digest.size, signature.data(),
                   signature.size(), key.get()) == 1;
  ERR_clear_error();
  return valid;
}

}  // namespace pqsign::internal
