// A KEM is parameters, symmetric primitives and framing. The kernels are
// templates over it.

#ifndef PQSIGN_CORE_KEM_SCHEMES_H_
#define PQSIGN_CORE_KEM_SCHEMES_H_

#include <cstddef>
#include <cstdint>

#include "core/internal/parameters.h"

namespace pqsign::internal::kem {

// FIPS 203, section 2.4. The degree, kN, is that of ML-DSA.
inline constexpr int kModulus = 3329;
inline constexpr int kRoot = 17;
inline constexpr int kKeyBits = 12;
inline constexpr int kEta2 = 2;
// Of every seed, message, hash and shared secret.
inline constexpr size_t kUnitSize = 32;

// FIPS 203, Tables 2 and 3.
template <int kRank, int kFirstEta, int kUBits, int kVBits>
struct Parameters {
  static constexpr int kK = kRank;
  static constexpr int kEta1 = kFirstEta;
  static constexpr int kDu = kUBits;
  static constexpr int kDv = kVBits;

  static constexpr size_t kPackedVectorSize = kK * PackedSize(kKeyBits);
  static constexpr size_t kPublicKeySize = kPackedVectorSize + kUnitSize;
  static constexpr size_t kPrivateKeySize =
      kPackedVectorSize + kPublicKeySize + 2 * kUnitSize;
  static constexpr size_t kCiphertextSize =
      kK * PackedSize(kDu) + PackedSize(kDv);
};

using Rank2 = Parameters<2, 3, 10, 4>;
using Rank3 = Parameters<3, 2, 10, 4>;
using Rank4 = Parameters<4, 2, 11, 5>;

enum class Primitives : uint8_t {
  kSha3,      // SHA-3 and SHAKE.
  kNineties,  // SHA-2 and AES-256-CTR.
};

// What is hashed to give the seeds, the message and the shared secret.
enum class Framing : uint8_t { kFips203, kRound3 };

template <class P, Primitives kItsPrimitives, Framing kItsFraming>
struct Scheme : P {
  // Kernels that need only the parameters take this, so siblings share them.
  using Level = P;

  static constexpr Primitives kPrimitives = kItsPrimitives;
  static constexpr Framing kFraming = kItsFraming;
};

template <class P>
using MlKem = Scheme<P, Primitives::kSha3, Framing::kFips203>;
template <class P>
using Kyber = Scheme<P, Primitives::kSha3, Framing::kRound3>;
template <class P>
using Kyber90s = Scheme<P, Primitives::kNineties, Framing::kRound3>;

// X-Wing is ML-KEM-768, with an X25519 value after its key and its ciphertext.
inline constexpr size_t kX25519Size = 32;

}  // namespace pqsign::internal::kem

#endif  // PQSIGN_CORE_KEM_SCHEMES_H_
