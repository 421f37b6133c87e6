// The symmetric primitives of Kyber-90s: SHA-2 and AES-256-CTR.
// core/kem/sha3_primitives.h specifies the functions.

#ifndef PQSIGN_CORE_KEM_NINETIES_PRIMITIVES_H_
#define PQSIGN_CORE_KEM_NINETIES_PRIMITIVES_H_

#include <cstddef>
#include <cstdint>

#include "core/bytes.h"
#include "core/internal/aes_stream.h"
#include "core/kem/classical.h"
#include "core/kem/field.h"
#include "core/kem/sampling.h"
#include "core/kernels/sampling.h"

namespace pqsign::internal::PQSIGN_TARGET::kem {

struct NinetiesPrimitives {
  static void H(ByteView input, uint8_t* digest) {
    internal::kem::Sha256(input, digest);
  }

  static void Kdf(ByteView input, uint8_t* digest) { H(input, digest); }

  template <class Noise>
  static void Expand(ByteView input, Noise& noise) {
    internal::kem::Sha512(input, noise.g);
    for (int n = 0; n < Noise::kCount; ++n) {
      AesStream(noise.g + kUnitSize, n, 0, noise.streams[n], Noise::Size(n));
    }
  }

  template <Framing kFraming, class Noise>
  static void ExpandAndHash(ByteView input, Noise& noise, ByteView other,
                            uint8_t* digest) {
    static_assert(kFraming == Framing::kRound3);
    Expand(input, noise);
    H(other, digest);
  }

  template <class P, bool kWhole, class Key, class EncodeRow>
  static void ExpandKey(Key& key, EncodeRow encode_row) {
    RejectionSampler<UniformRule> sampler;
    for (int number = 0; number < P::kK * P::kK; ++number) {
      SampleWithAes(key.rho(), MatrixNonce<P::kK>(number), sampler);
      ReadSample(sampler, key.a_hat[number]);
    }
    for (int row = 0; !kWhole && row < P::kK; ++row) encode_row(row);
    H({key.encoded.data(), P::kPublicKeySize}, key.hash.data());
  }
};

}  // namespace pqsign::internal::PQSIGN_TARGET::kem

#endif  // PQSIGN_CORE_KEM_NINETIES_PRIMITIVES_H_
