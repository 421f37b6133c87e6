// X-Wing (draft-connolly-cfrg-xwing-kem-10): ML-KEM-768 and X25519, whose
// shared secret is safe while either of them is.

#ifndef PQSIGN_CORE_KEM_X_WING_H_
#define PQSIGN_CORE_KEM_X_WING_H_

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/internal/declassify.h"
#include "core/kem/classical.h"
#include "core/kem/encapsulation.h"
#include "core/kem/kernels.h"
#include "core/kem/keys.h"
#include "core/kem/schemes.h"
#include "core/kem/sha3_primitives.h"

namespace pqsign::internal::PQSIGN_TARGET::kem {

class XWing {
 public:
  using S = internal::kem::MlKem<internal::kem::Rank3>;
  using F = Sha3Primitives;

  static constexpr size_t kPointSize = internal::kem::kX25519Size;
  // ML-KEM's message, then the ephemeral scalar.
  static constexpr size_t kRandomnessSize = kUnitSize + kPointSize;
  // The X25519 scalar follows ML-KEM's secrets.
  static constexpr size_t kScalarOffset = sizeof(Secret<S::Level>);

  static KemKeyFault Parse(const uint8_t* encoded, void* memory) {
    const KemKeyFault fault = ParsePublicKey<S, F>(encoded, memory);
    std::memcpy(Point(memory), encoded + S::kPublicKeySize, kPointSize);
    return fault;
  }

  static void Generate(const uint8_t* seed, void* memory, void* secret) {
    uint8_t expanded[2 * kUnitSize + kPointSize];  // d, z and the scalar.
    F::Hash<kShakeDomain>({seed, kUnitSize}, expanded);
    GenerateKey<S, F>(expanded, memory, secret);
    uint8_t* const scalar = static_cast<uint8_t*>(secret) + kScalarOffset;
    std::memcpy(scalar, expanded + 2 * kUnitSize, kPointSize);
    internal::kem::X25519MultiplyBase(scalar, Point(memory));
    Declassify(Point(memory), kPointSize);  // It is part of the public key.
  }

  static void Encapsulate(const ExpandedKemKey& key, const uint8_t* randomness,
                          uint8_t* ciphertext, uint8_t* shared_secret) {
    Transcript t(key);
    kem::Encapsulate<S, F>(key, randomness, ciphertext, t.ss_m);
    const uint8_t* const scalar = randomness + kUnitSize;
    internal::kem::X25519MultiplyBase(scalar, t.ct_x);
    Declassify(t.ct_x, kPointSize);  // It is part of the ciphertext.
    std::memcpy(ciphertext + S::kCiphertextSize, t.ct_x, kPointSize);
    internal::kem::X25519Multiply(scalar, t.pk_x, t.ss_x);
    t.Combine(shared_secret);
  }

  static void Decapsulate(const ExpandedKemKey& key, const uint8_t* secret,
                          const uint8_t* ciphertext, uint8_t* shared_secret) {
    Transcript t(key);
    kem::Decapsulate<S, F>(key, secret, ciphertext, t.ss_m);
    std::memcpy(t.ct_x, ciphertext + S::kCiphertextSize, kPointSize);
    internal::kem::X25519Multiply(secret + kScalarOffset, t.ct_x, t.ss_x);
    t.Combine(shared_secret);
  }

 private:
  // The input of the combiner, under the draft's names.
  struct Transcript {
    explicit Transcript(const ExpandedKemKey& key) {
      std::memcpy(pk_x, &key.encoded[S::kPublicKeySize], kPointSize);
    }

    void Combine(uint8_t* shared_secret) const {
      static_assert(sizeof(*this) == 134);
      F::H({reinterpret_cast<const uint8_t*>(this), sizeof(*this)},
           shared_secret);
    }

    uint8_t ss_m[kUnitSize];
    uint8_t ss_x[kPointSize];
    uint8_t ct_x[kPointSize];
    uint8_t pk_x[kPointSize];
    uint8_t label[6] = {'\\', '.', '/', '/', '^', '\\'};
  };

  // The X25519 key follows ML-KEM's, whose hash padding it replaces.
  static uint8_t* Point(void* memory) {
    return &static_cast<ExpandedKemKey*>(memory)->encoded[S::kPublicKeySize];
  }
};

}  // namespace pqsign::internal::PQSIGN_TARGET::kem

#endif  // PQSIGN_CORE_KEM_X_WING_H_
