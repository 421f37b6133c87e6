// The Fujisaki-Okamoto transform, with implicit rejection: FIPS 203, Algorithms
// 17 and 18, and their round-3 forms.
//
// S is a scheme, and F its symmetric primitives.

#ifndef PQSIGN_CORE_KEM_ENCAPSULATION_H_
#define PQSIGN_CORE_KEM_ENCAPSULATION_H_

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/internal/declassify.h"
#include "core/internal/kernels.h"
#include "core/kem/compare.h"
#include "core/kem/field.h"
#include "core/kem/kernels.h"
#include "core/kem/keys.h"
#include "core/kem/pke.h"

namespace pqsign::internal::PQSIGN_TARGET::kem {

// Round 3's shared secret is KDF(key || H(c)).
template <class F>
void BindToCiphertext(const uint8_t* key, const uint8_t* ciphertext_hash,
                      uint8_t* shared_secret) {
  uint8_t input[2 * kUnitSize];
  std::memcpy(input, key, kUnitSize);
  std::memcpy(input + kUnitSize, ciphertext_hash, kUnitSize);
  F::Kdf(input, shared_secret);
}

template <class S, class F>
void Encapsulate(const ExpandedKemKey& key, const uint8_t* randomness,
                 uint8_t* ciphertext, uint8_t* shared_secret) {
  using P = S::Level;
  uint8_t input[2 * kUnitSize + kVectorSize];  // m || H(ek).
  if constexpr (S::kFraming == Framing::kFips203) {
    std::memcpy(input, randomness, kUnitSize);
  } else {
    F::H({randomness, kUnitSize}, input);
  }
  std::memcpy(input + kUnitSize, key.hash.data(), kUnitSize);
  Coins<P> coins;
  F::Expand({input, 2 * kUnitSize}, coins);

  uint8_t c[P::kCiphertextSize + kVectorSize];
  Encrypt(static_cast<const PublicKey<P>&>(key), input, coins, c);
  Declassify(c, P::kCiphertextSize);  // It is sent in the clear.
  std::memcpy(ciphertext, c, P::kCiphertextSize);

  if constexpr (S::kFraming == Framing::kFips203) {
    std::memcpy(shared_secret, coins.g, kUnitSize);
  } else {
    uint8_t hash[kUnitSize];
    F::H({c, P::kCiphertextSize}, hash);
    BindToCiphertext<F>(coins.g, hash, shared_secret);
  }
}

// Nothing here is declassified. The re-encryption of a forged ciphertext tells
// of s, and so does whether it matched.
template <class S, class F>
void Decapsulate(const ExpandedKemKey& key, const uint8_t* secret_memory,
                 const uint8_t* ciphertext, uint8_t* shared_secret) {
  using P = S::Level;
  const auto& secret = *reinterpret_cast<const Secret<P>*>(secret_memory);
  // z || c, with room for its hash padding. The caller's copy is read once.
  uint8_t received[kUnitSize + P::kCiphertextSize + kShake256Rate];
  uint8_t* const c = received + kUnitSize;
  std::memcpy(received, secret.z, kUnitSize);
  std::memcpy(c, ciphertext, P::kCiphertextSize);

  uint8_t input[2 * kUnitSize + kVectorSize];  // m' || H(ek).
  Decrypt(secret, c, input);
  std::memcpy(input + kUnitSize, key.hash.data(), kUnitSize);
  Coins<P> coins;
  uint8_t hash[kShake256Rate];  // J(z || c), or round 3's H(c).
  uint8_t* const hashed = S::kFraming == Framing::kFips203 ? received : c;
  F::template ExpandAndHash<S::kFraming>(
      {input, 2 * kUnitSize}, coins,
      MutableByteView(hashed, c + P::kCiphertextSize), hash);

  uint8_t expected[P::kCiphertextSize + kVectorSize];
  Encrypt(static_cast<const PublicKey<P>&>(key), input, coins, expected);
  const uint64_t rejected = DifferenceMask<P::kCiphertextSize>(c, expected);

  if constexpr (S::kFraming == Framing::kFips203) {
    ReplaceIf(rejected, hash, coins.g);
    std::memcpy(shared_secret, coins.g, kUnitSize);
  } else {
    ReplaceIf(rejected, secret.z, coins.g);
    BindToCiphertext<F>(coins.g, hash, shared_secret);
  }
}

}  // namespace pqsign::internal::PQSIGN_TARGET::kem

#endif  // PQSIGN_CORE_KEM_ENCAPSULATION_H_
