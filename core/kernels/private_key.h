// A private key in the form that signing uses, made from a seed (FIPS 204,
// Algorithm 6) or from the long form (Algorithm 25).

#ifndef PQSIGN_CORE_KERNELS_PRIVATE_KEY_H_
#define PQSIGN_CORE_KERNELS_PRIVATE_KEY_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>

#include "core/internal/declassify.h"
#include "core/internal/kernels.h"
#include "core/internal/parameters.h"
#include "core/kernels/keccak.h"
#include "core/kernels/ntt.h"
#include "core/kernels/packing.h"
#include "core/kernels/poly.h"
#include "core/kernels/products.h"
#include "core/kernels/public_key.h"
#include "core/kernels/rounding.h"
#include "core/kernels/sampling.h"
#include "core/kernels/small_poly.h"
#include "core/kernels/sponge_lanes.h"

namespace pqsign::internal::PQSIGN_TARGET {

// All that is secret.
template <class P>
struct Secret {
  uint8_t k[kSeedSize];
  SmallPoly<P::kEta> s[P::kL + P::kK];

  const SmallPoly<P::kEta>& s1(int column) const { return s[column]; }
  const SmallPoly<P::kEta>& s2(int row) const { return s[P::kL + row]; }
};

// The rest of a private key, which lives in ordinary memory.
template <class P>
struct SignerKey : PublicKey<P> {
  NttPoly t0_hat[P::kK];
};

// Algorithm 6, lines 3 and 5 to 9, for a key that has its rho. Shows each row
// of t0 to inspect(row, t0).
template <class S, class Inspect>
void DerivePublicKey(const Secret<typename S::Level>& secret,
                     SignerKey<typename S::Level>& key, Inspect inspect) {
  BytePoly s;
  Poly t;
  NttPoly s1_hat[S::kL];
  for (int column = 0; column < S::kL; ++column) {
    secret.s1(column).Expand(s);
    for (int i = 0; i < kVectors; ++i) t.Set(i, s.Get(i));
    Ntt(t, s1_hat[column]);
  }
  PublicKeyExpansion<S>(key).Run([&](int row) {
    MultiplyRow(key.a_hat[row], s1_hat, t);
    secret.s2(row).Expand(s);
    uint8_t* const packed_t1 = &key.encoded[key.RowOffset(row)];
    for (int i = 0; i < kVectors; ++i) {
      const Split split = Power2Round(t.Get(i) + s.Get(i));
      // t1 is the public key. Leaving t0 out of it saves space, and is not for
      // secrecy: FIPS 204, section 6.1.
      Pack<kT1Bits>(Declassified(split.high), packed_t1, i);
      t.Set(i, Declassified(split.low));
    }
    inspect(row, t);
    Ntt(t, key.t0_hat[row]);
    key.TransformRow(row);
  });
}

// ExpandS, Algorithm 33.
template <class S>
[[gnu::noinline]] void ExpandSecret(const uint8_t* rho_prime,
                                    Secret<typename S::Level>& secret) {
  using Rule = BoundedRule<S::kEta>;
  SpongeLanes<S::kRounds> lanes;
  SamplerPool<Rule, S::kRounds, S::kExpandsWithAes> pool(lanes, rho_prime,
                                                         S::kL + S::kK);
  const auto keep = [&secret](int number, const auto& sampler) {
    secret.s[number].Fill([&](int i) { return Rule::Offset(sampler.Get(i)); });
  };
  lanes.Run(
      [&](int lane) {
        return pool.Start(lane, [](int number) { return number; });
      },
      [&](int lane) { pool.Finish(lane, keep); });
}

template <class S>
void GenerateKey(const uint8_t* seed, void* memory, uint8_t* secret_memory) {
  auto& key = *new (memory) SignerKey<typename S::Level>;
  auto& secret = *new (secret_memory) Secret<typename S::Level>;

  // Line 1: (rho, rho', K) = H(xi || k || l).
  uint8_t block[kShake256Rate];
  WriteSeedBlock<kSeedSize, kShake256Rate>(seed, S::kL << 8 | S::kK, block);
  if (!S::kSeparatesDomains) Pad(block, kSeedSize);
  KeccakState hash = {};
  AbsorbBlocks<S::kRounds>(hash, kShake256Rate, block);
  const auto* rho = reinterpret_cast<const uint8_t*>(hash.data());
  const uint8_t* rho_prime = rho + kSeedSize;
  Declassify(rho, kSeedSize);  // It is part of the public key.
  std::memcpy(key.encoded.data(), rho, kSeedSize);
  std::memcpy(secret.k, rho_prime + kLongSeedSize, kSeedSize);

  ExpandSecret<S>(rho_prime, secret);
  DerivePublicKey<S>(secret, key, [](int /*row*/, const Poly& /*t0*/) {});
}

// The long form is rho || K || tr || s1 || s2 || t0. Only K, s1 and s2 are
// secret, and all that they determine is checked.
template <class S>
KeyFault ImportKey(const uint8_t* encoded, void* memory,
                   uint8_t* secret_memory) {
  auto& key = *new (memory) SignerKey<typename S::Level>;
  auto& secret = *new (secret_memory) Secret<typename S::Level>;
  const uint8_t* const tr = encoded + 2 * kSeedSize;
  const uint8_t* next = tr + S::kTrSize;

  std::memcpy(key.encoded.data(), encoded, kSeedSize);
  Declassify(key.encoded.data(), kSeedSize);  // rho.
  std::memcpy(secret.k, encoded + kSeedSize, kSeedSize);
  Norm offsets;
  for (SmallPoly<S::kEta>& s : secret.s) {
    s.Fill([&](int i) {
      const I32 offset = Unpack<S::kSBits>(next, i);
      offsets.Add(offset);
      return offset;
    });
    next += PackedSize(S::kSBits);
  }
  // The caller is told, and a key that fails is never used.
  if (Declassified(offsets.AtLeast(2 * S::kEta + 1))) {
    return KeyFault::kSecretOutOfRange;
  }

  Norm t0_error;
  DerivePublicKey<S>(secret, key, [&](int row, const Poly& t0) {
    uint8_t packed[PackedSize(kD) + kPackingSlack<kD>] = {};
    std::memcpy(packed, next + row * PackedSize(kD), PackedSize(kD));
    for (int i = 0; i < kVectors; ++i) {
      t0_error.Add((1 << (kD - 1)) - Unpack<kD>(packed, i) - t0.Get(i));
    }
  });
  // The caller is told.
  if (Declassified(t0_error.AtLeast(1))) return KeyFault::kWrongT0;

  uint8_t claimed_tr[S::kTrSize];
  std::memcpy(claimed_tr, tr, S::kTrSize);
  Declassify(claimed_tr, S::kTrSize);  // A hash of the public key.
  return std::memcmp(claimed_tr, key.tr.data(), S::kTrSize) == 0
             ? KeyFault::kNone
             : KeyFault::kWrongTr;
}

// What GenerateKey and ImportKey hold on the stack, apart from small frames.
template <class S>
inline constexpr size_t kKeyWorkspaceSize =
    sizeof(PublicKeyExpansion<S>) + (S::kL + 4) * sizeof(Poly);

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_PRIVATE_KEY_H_
