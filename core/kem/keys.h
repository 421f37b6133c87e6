// Keys in the form that encapsulation and decapsulation use, made from a seed
// (FIPS 203, Algorithms 13 and 16) or from their encodings (section 7).
//
// S is a scheme, and F its symmetric primitives.

#ifndef PQSIGN_CORE_KEM_KEYS_H_
#define PQSIGN_CORE_KEM_KEYS_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>

#include "core/internal/declassify.h"
#include "core/kem/compare.h"
#include "core/kem/encoding.h"
#include "core/kem/field.h"
#include "core/kem/kernels.h"
#include "core/kem/ntt.h"
#include "core/kem/poly.h"
#include "core/kem/products.h"
#include "core/kem/sampling.h"

namespace pqsign::internal::PQSIGN_TARGET::kem {

template <class P>
struct PublicKey : ExpandedKemKey {
  NttPoly a_hat[P::kK * P::kK];  // Row by row.
  NttPoly t_hat[P::kK];

  // The layout of the encoding: the rows of t, then rho.
  uint8_t* packed_t(int row) { return &encoded[row * PackedSize(kKeyBits)]; }
  uint8_t* rho() { return packed_t(P::kK); }
};

// All that is secret. The transform of s stays packed, as in the long form.
template <class P>
struct Secret {
  uint8_t s_hat[P::kK][PackedSize(kKeyBits)];
  uint8_t z[kUnitSize];
  uint8_t slack[kVectorSize];  // For a vector to overrun.
};

// The layout of the long form: Algorithm 16, line 3.
template <class P>
struct LongForm {
  uint8_t s_hat[P::kPackedVectorSize];
  uint8_t public_key[P::kPublicKeySize];
  uint8_t hash[kUnitSize];
  uint8_t z[kUnitSize];
};

// The modulus check of section 7.2, which round 3 lacks, and all of Algorithm
// 14 that does not depend on the message.
template <class S, class F>
KemKeyFault ParsePublicKey(const uint8_t* encoded, void* memory) {
  using P = S::Level;
  auto& key = *new (memory) PublicKey<P>;
  std::memcpy(key.encoded.data(), encoded, P::kPublicKeySize);
  // It may have come inside a private key.
  Declassify(key.encoded.data(), P::kPublicKeySize);
  I16 too_large = {};
  for (int row = 0; row < P::kK; ++row) {
    DecodeKeyPoly(key.packed_t(row), key.t_hat[row]);
    for (const I16 t : key.t_hat[row].vectors) too_large |= t >= kModulus;
  }
  if (S::kFraming == Framing::kFips203 &&
      ToMask(As<I64>(too_large) != 0) != 0) {
    return KemKeyFault::kNotReduced;
  }
  F::template ExpandKey<P, true>(key, [](int /*row*/) {});
  return KemKeyFault::kNone;
}

// Algorithm 13, from the input of G.
template <class P, class F>
void DeriveKey(ByteView input, PublicKey<P>& key, Secret<P>& secret) {
  Noise<P::kEta1, 2 * P::kK, 2 * P::kK> noise;  // s, then e.
  F::Expand(input, noise);
  uint8_t* const rho = noise.g;
  Declassify(rho, kUnitSize);  // It is part of the public key.
  std::memcpy(key.rho(), rho, kUnitSize);

  Multiplier<P::kK> s_hat;
  NttPoly poly;
  for (int column = 0; column < P::kK; ++column) {
    noise.Transform(column, poly);
    s_hat.Set(column, poly);
    for (I16& v : poly.vectors) v = Canonical(v);
    EncodeKeyPoly(poly, secret.s_hat[column]);
  }
  F::template ExpandKey<P, false>(key, [&](int row) {
    NttPoly& t = key.t_hat[row];
    s_hat.Dot(&key.a_hat[row * P::kK], t);
    noise.Transform(P::kK + row, poly);
    static_assert(Multiplier<P::kK>::kBound + kNttBound <= INT16_MAX);
    for (int i = 0; i < kVectors; ++i) {
      // t is the public key.
      t.vectors[i] = Declassified(Canonical(t.vectors[i] + poly.vectors[i]));
    }
    EncodeKeyPoly(t, key.packed_t(row));
    // The last row overruns it.
    if (row == P::kK - 1) std::memcpy(key.rho(), rho, kUnitSize);
  });
}

// The seed is d || z. FIPS 203 hashes d || k, and round 3 hashes d alone.
template <class S, class F>
void GenerateKey(const uint8_t* seed, void* memory, void* secret_memory) {
  using P = S::Level;
  auto& key = *new (memory) PublicKey<P>;
  auto& secret = *new (secret_memory) Secret<P>;
  uint8_t input[kUnitSize + 1];
  std::memcpy(input, seed, kUnitSize);
  input[kUnitSize] = P::kK;
  const size_t size = kUnitSize + (S::kFraming == Framing::kFips203 ? 1 : 0);
  DeriveKey<P, F>({input, size}, key, secret);
  std::memcpy(secret.z, seed + kUnitSize, kUnitSize);
}

// Makes the hash check of section 7.3. Round 3 has none, but a key that fails
// it would reject every ciphertext.
template <class S, class F>
KemKeyFault ImportKey(const uint8_t* encoded, void* memory,
                      void* secret_memory) {
  using P = S::Level;
  static_assert(sizeof(LongForm<P>) == P::kPrivateKeySize);
  const auto& form = *reinterpret_cast<const LongForm<P>*>(encoded);
  auto& secret = *new (secret_memory) Secret<P>;
  std::memcpy(secret.s_hat, form.s_hat, sizeof(form.s_hat));
  std::memcpy(secret.z, form.z, kUnitSize);
  const KemKeyFault fault = ParsePublicKey<S, F>(form.public_key, memory);
  if (fault != KemKeyFault::kNone) return fault;
  const uint8_t* const hash = static_cast<PublicKey<P>*>(memory)->hash.data();
  // Both are hashes of the public key.
  return Declassified(DifferenceMask<kUnitSize>(form.hash, hash)) == 0
             ? KemKeyFault::kNone
             : KemKeyFault::kWrongHash;
}

template <class P>
bool MatchesLongForm(const ExpandedKemKey& key, const uint8_t* secret_memory,
                     const uint8_t* encoded) {
  const auto& form = *reinterpret_cast<const LongForm<P>*>(encoded);
  const auto& secret = *reinterpret_cast<const Secret<P>*>(secret_memory);
  const uint64_t differs =
      DifferenceMask<sizeof(form.s_hat)>(form.s_hat, secret_memory) |
      DifferenceMask<P::kPublicKeySize>(form.public_key, key.encoded.data()) |
      DifferenceMask<kUnitSize>(form.hash, key.hash.data()) |
      DifferenceMask<kUnitSize>(form.z, secret.z);
  return Declassified(differs) == 0;  // The caller is told.
}

}  // namespace pqsign::internal::PQSIGN_TARGET::kem

#endif  // PQSIGN_CORE_KEM_KEYS_H_
