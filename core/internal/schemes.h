// A scheme is parameters, symmetric primitives and framing. The kernels are
// templates over it, and the algorithm table is made from the list at the end.

#ifndef PQSIGN_CORE_INTERNAL_SCHEMES_H_
#define PQSIGN_CORE_INTERNAL_SCHEMES_H_

#include <array>
#include <cstddef>
#include <string_view>

#include "core/algorithm_row.h"
#include "core/internal/parameters.h"

namespace pqsign::internal {

// Symmetric primitives: H is SHAKE256 and G is SHAKE128.
struct ShakePrimitives {
  static constexpr int kRounds = 24;
  static constexpr bool kExpandsWithAes = false;
};

// The same with TurboSHAKE (RFC 9861), whose domain byte 0x1F is SHAKE's.
struct TurboShakePrimitives : ShakePrimitives {
  static constexpr int kRounds = 12;
};

// A, s1, s2 and y come from AES-256-CTR, keyed with the start of their seeds.
struct AesPrimitives : ShakePrimitives {
  static constexpr bool kExpandsWithAes = true;
};

// Framing: what is hashed, and to what length.
struct Fips204Framing {
  static constexpr size_t kTrSize = 64;
  static constexpr size_t ChallengeSize(int lambda) {
    return static_cast<size_t>(lambda / 4);
  }
  // Whether k and l follow the seed, and a mode and context precede a message.
  static constexpr bool kSeparatesDomains = true;
  // Whether deterministic signing hashes an rnd of zeros, or none.
  static constexpr bool kAlwaysHashesRnd = true;
};

// Dilithium 3.1.
struct Round3Framing {
  static constexpr size_t kTrSize = 32;
  static constexpr size_t ChallengeSize(int /*lambda*/) { return 32; }
  static constexpr bool kSeparatesDomains = false;
  static constexpr bool kAlwaysHashesRnd = false;
};

template <class P, class Primitives, class Framing>
struct Scheme : P, Primitives, Framing {
  // Kernels that need only the parameters take this, so siblings share them.
  using Level = P;

  static constexpr size_t kChallengeSize = Framing::ChallengeSize(P::kLambda);
  static constexpr size_t kSignatureSize = kChallengeSize + P::kResponseSize;
  static constexpr size_t kPrivateKeySize =
      2 * kSeedSize + Framing::kTrSize +
      (P::kL + P::kK) * PackedSize(P::kSBits) + P::kK * PackedSize(kD);
};

template <class P>
struct MlDsa : Scheme<P, ShakePrimitives, Fips204Framing> {
  static constexpr auto kStatus = Algorithm::Status::kProduction;
};

template <class P, class Primitives>
struct Round3 : Scheme<P, Primitives, Round3Framing> {
  static constexpr std::string_view kOid = {};
  static constexpr auto kStatus = Primitives::kRounds == 24
                                      ? Algorithm::Status::kLegacy
                                      : Algorithm::Status::kExperimental;
};

struct MlDsa44 : MlDsa<Level2> {
  static constexpr std::string_view kName = "ML-DSA-44";
  static constexpr std::string_view kOid = "2.16.840.1.101.3.4.3.17";
};
struct MlDsa65 : MlDsa<Level3> {
  static constexpr std::string_view kName = "ML-DSA-65";
  static constexpr std::string_view kOid = "2.16.840.1.101.3.4.3.18";
};
struct MlDsa87 : MlDsa<Level5> {
  static constexpr std::string_view kName = "ML-DSA-87";
  static constexpr std::string_view kOid = "2.16.840.1.101.3.4.3.19";
};

struct Dilithium2 : Round3<Level2, ShakePrimitives> {
  static constexpr std::string_view kName = "Dilithium2";
};
struct Dilithium3 : Round3<Level3, ShakePrimitives> {
  static constexpr std::string_view kName = "Dilithium3";
};
struct Dilithium5 : Round3<Level5, ShakePrimitives> {
  static constexpr std::string_view kName = "Dilithium5";
};
struct Dilithium2Aes : Round3<Level2, AesPrimitives> {
  static constexpr std::string_view kName = "Dilithium2-AES";
};
struct Dilithium3Aes : Round3<Level3, AesPrimitives> {
  static constexpr std::string_view kName = "Dilithium3-AES";
};
struct Dilithium5Aes : Round3<Level5, AesPrimitives> {
  static constexpr std::string_view kName = "Dilithium5-AES";
};
struct Dilithium2Turbo : Round3<Level2, TurboShakePrimitives> {
  static constexpr std::string_view kName = "Dilithium2-TurboSHAKE";
};
struct Dilithium3Turbo : Round3<Level3, TurboShakePrimitives> {
  static constexpr std::string_view kName = "Dilithium3-TurboSHAKE";
};
struct Dilithium5Turbo : Round3<Level5, TurboShakePrimitives> {
  static constexpr std::string_view kName = "Dilithium5-TurboSHAKE";
};

template <class... Schemes>
struct SchemeList {
  static constexpr size_t kSize = sizeof...(Schemes);

  // An array of make(scheme), in order.
  template <class Make>
  static constexpr auto Map(Make make) {
    return std::array{make(Schemes{})...};
  }
};

using AllSchemes =
    SchemeList<MlDsa44, MlDsa65, MlDsa87, Dilithium2, Dilithium3, Dilithium5,
               Dilithium2Aes, Dilithium3Aes, Dilithium5Aes, Dilithium2Turbo,
               Dilithium3Turbo, Dilithium5Turbo>;

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_INTERNAL_SCHEMES_H_
