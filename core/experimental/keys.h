// Keys, and their generation: Algorithms 8 and 13.

#ifndef PQSIGN_CORE_EXPERIMENTAL_KEYS_H_
#define PQSIGN_CORE_EXPERIMENTAL_KEYS_H_

#include <algorithm>
#include <array>
#include <cstdint>
#include <new>

#include "core/bytes.h"
#include "core/experimental/packing.h"
#include "core/experimental/ring.h"
#include "core/experimental/rounding.h"
#include "core/experimental/singular_value.h"
#include "core/experimental/symmetric.h"
#include "core/internal/kernels.h"
#include "core/internal/parameters.h"

namespace pqsign::internal::experimental {

// Encoded as rho || t1. Signing and verifying use the same form.
template <class P>
struct PublicKey : ExpandedKey {
  static_assert(P::kPublicKeySize <= sizeof(encoded));

  Matrix<P::kK, P::kL> a;
  Vector<P::kK> scaled_t1;  // t1 * 2^d.

  // Computes A from the rho in `encoded`.
  void ExpandMatrix() {
    Seed rho;
    std::copy_n(encoded.begin(), rho.size(), rho.begin());
    Sam sam(Use::kMatrix, rho);
    const auto draw = [&sam] { return static_cast<int32_t>(sam.Below(kQ)); };
    for (int row = 0; row < P::kK; ++row) {
      for (int column = 0; column < P::kL; ++column) {
        a.Set(row, column, Polynomial::Generate(draw));
      }
    }
  }

  // Computes all else from `encoded`.
  void ExpandRest() {
    scaled_t1 = (1 << P::kD) * Unpack<P::kT1Bits, P::kK>(&encoded[kSeedSize]);
    tr = Hash({ByteView(encoded).first(P::kPublicKeySize)});
  }
};

// All that is secret. The paper's key also holds t, which is computed afresh.
template <class P>
class Secret {
 public:
  // `s` is s1, then s2.
  Secret(const Seed& k, const Vector<P::kL + P::kK>& s) : k_(k) {
    Pack<kBits>(DownFrom(P::kEta, s), packed_.data());
  }

  const Seed& k() const { return k_; }
  Vector<P::kL> s1() const { return Read<P::kL>(0); }
  Vector<P::kK> s2() const { return Read<P::kK>(P::kL); }

 private:
  static constexpr int kBits = 4;
  static_assert(2 * P::kEta < 1 << kBits);

  template <int kCount>
  Vector<kCount> Read(int first) const {
    return DownFrom(P::kEta,
                    Unpack<kBits, kCount>(&packed_[first * PackedSize(kBits)]));
  }

  Seed k_;
  std::array<uint8_t, (P::kL + P::kK) * PackedSize(kBits)> packed_;
};

// A private key, as signing uses it. It lives only on the stack.
template <class P>
struct Signer {
  // Algorithm 9, lines 1 to 3, and Algorithm 14, lines 1 and 2.
  Signer(const PublicKey<P>& key, const Secret<P>& secret)
      : a(key.a),
        s1(secret.s1()),
        s2(secret.s2()),
        t0(Centred(a * s1 + s2 - key.scaled_t1)) {}

  const Matrix<P::kK, P::kL>& a;
  Vector<P::kL> s1;
  Vector<P::kK> s2;
  Vector<P::kK> t0;
};

// Algorithm 8, line 3, or Algorithm 13, lines 2 and 3. Half or more of all
// tries pass that test.
template <class P>
Vector<P::kL + P::kK> SampleSecret(const Seed& rho_prime) {
  Sam sam(Use::kSecret, rho_prime);
  for (;;) {
    const auto s =
        Vector<P::kL + P::kK>::Generate([&sam] { return sam.Within(P::kEta); });
    if constexpr (P::kGaussian) {
      if (SingularValueExceeds(s, P::kS)) continue;
    }
    return s;
  }
}

template <class P>
void GenerateKey(const uint8_t* seed_bytes, void* memory, uint8_t* storage) {
  Seed seed;
  std::copy_n(seed_bytes, seed.size(), seed.begin());
  // No two sets have the same (k, l), so one seed gives them unrelated keys.
  Sam seeds(Use::kKeySeeds, seed, P::kL << 8 | P::kK);
  const Seed rho = seeds.NextSeed();
  const Seed rho_prime = seeds.NextSeed();
  const Seed k = seeds.NextSeed();

  static_assert(sizeof(Secret<P>) <= kMaxSecretSize && alignof(Secret<P>) == 1);
  const auto& secret = *new (storage) Secret<P>(k, SampleSecret<P>(rho_prime));
  auto& key = *new (memory) PublicKey<P>;
  std::ranges::copy(rho, key.encoded.begin());
  key.ExpandMatrix();
  const Vector<P::kK> t = key.a * secret.s1() + secret.s2();
  Pack<P::kT1Bits>(Map(Power2Round<P::kD>, t), &key.encoded[kSeedSize]);
  key.ExpandRest();
}

template <class P>
void ParsePublicKey(const uint8_t* encoded, void* memory) {
  auto& key = *new (memory) PublicKey<P>;
  std::copy_n(encoded, P::kPublicKeySize, key.encoded.begin());
  key.ExpandMatrix();
  key.ExpandRest();
}

}  // namespace pqsign::internal::experimental

#endif  // PQSIGN_CORE_EXPERIMENTAL_KEYS_H_
