// K-PKE, the encryption scheme under the KEM: FIPS 203, Algorithms 14 and 15.
// Each buffer needs room for a vector to overrun it.

#ifndef PQSIGN_CORE_KEM_PKE_H_
#define PQSIGN_CORE_KEM_PKE_H_

#include <cstdint>

#include "core/kem/encoding.h"
#include "core/kem/field.h"
#include "core/kem/keys.h"
#include "core/kem/ntt.h"
#include "core/kem/poly.h"
#include "core/kem/products.h"
#include "core/kem/sampling.h"

namespace pqsign::internal::PQSIGN_TARGET::kem {

// y, then e1, then e2.
template <class P>
using Coins = Noise<P::kEta1, P::kK, 2 * P::kK + 1>;

// Nothing is reduced between the inverse transform and Compress.
static_assert(kInverseNttBound + kEta2 + kModulus < kCompressBound);

template <class P>
[[gnu::noinline]] void Encrypt(const PublicKey<P>& key, const uint8_t* message,
                               const Coins<P>& coins, uint8_t* ciphertext) {
  Multiplier<P::kK> y_hat;
  NttPoly product;
  for (int j = 0; j < P::kK; ++j) {
    coins.Transform(j, product);
    y_hat.Set(j, product);
  }
  Poly sum;
  for (int column = 0; column < P::kK; ++column) {
    y_hat.template Dot<P::kK>(&key.a_hat[column], product);
    InverseNtt(product, sum);
    for (int i = 0; i < kVectors; ++i) {
      const I16 u =
          sum.vectors[i] + coins.template Get<kEta2>(P::kK + column, i);
      Encode<P::kDu>(Compress<P::kDu>(u), ciphertext, i);
    }
    ciphertext += PackedSize(P::kDu);
  }
  y_hat.Dot(key.t_hat, product);
  InverseNtt(product, sum);
  for (int i = 0; i < kVectors; ++i) {
    const I16 v = sum.vectors[i] + coins.template Get<kEta2>(2 * P::kK, i) +
                  Decompress<1>(Decode<1>(message, i));
    Encode<P::kDv>(Compress<P::kDv>(v), ciphertext, i);
  }
}

template <class P>
[[gnu::noinline]] void Decrypt(const Secret<P>& secret,
                               const uint8_t* ciphertext, uint8_t* message) {
  Multiplier<P::kK> u_hat;
  NttPoly s_hat[P::kK];
  Poly poly;
  NttPoly product;
  for (int j = 0; j < P::kK; ++j) {
    for (int i = 0; i < kVectors; ++i) {
      poly.vectors[i] = Decompress<P::kDu>(Decode<P::kDu>(ciphertext, i));
    }
    ciphertext += PackedSize(P::kDu);
    Ntt(poly, product);
    u_hat.Set(j, product);
    DecodeKeyPoly(secret.s_hat[j], s_hat[j]);
  }
  u_hat.Dot(s_hat, product);
  InverseNtt(product, poly);
  for (int i = 0; i < kVectors; ++i) {
    const I16 v = Decompress<P::kDv>(Decode<P::kDv>(ciphertext, i));
    Encode<1>(Compress<1>(v - poly.vectors[i]), message, i);
  }
}

}  // namespace pqsign::internal::PQSIGN_TARGET::kem

#endif  // PQSIGN_CORE_KEM_PKE_H_
