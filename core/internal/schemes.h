// A scheme is parameters, symmetric primitives and framing. The kernels are
// templates over it, and the algorithm table is made from the list at the end.

#ifndef PQSIGN_CORE_INTERNAL_SCHEMES_H_
#define PQSIGN_CORE_INTERNAL_SCHEMES_H_

#include <array>
#include <cstddef>
#include <string_view>

#include "core/internal/parameters.h"

namespace pqsign::internal {

// Symmetric primitives: H is SHAKE256 and G is SHAKE128.
struct ShakePrimitives {
  static constexpr int kRounds = 24;
};

// Framing: what is hashed, and to what length.
struct Fips204Framing {
  static constexpr size_t kTrSize = 64;
  static constexpr size_t ChallengeSize(int lambda) {
    return static_cast<size_t>(lambda / 4);
  }
};

template <class P, class Primitives, class Framing>
struct Scheme : P, Primitives, Framing {
  // Kernels that need only the parameters take this, so siblings share them.
  using Level = P;

  static constexpr size_t kChallengeSize = Framing::ChallengeSize(P::kLambda);
  static constexpr size_t kSignatureSize =
      kChallengeSize + P::kL * PackedSize(P::kZBits) + P::kHintSize;
  static constexpr size_t kPrivateKeySize =
      2 * kSeedSize + Framing::kTrSize +
      (P::kL + P::kK) * PackedSize(P::kSBits) + P::kK * PackedSize(kD);
};

// The mean attempts are those of NIST's errata to FIPS 204.
struct MlDsa44 : Scheme<Level2, ShakePrimitives, Fips204Framing> {
  static constexpr std::string_view kName = "ML-DSA-44";
  static constexpr std::string_view kOid = "2.16.840.1.101.3.4.3.17";
  static constexpr double kMeanAttempts = 4.36;
};

struct MlDsa65 : Scheme<Level3, ShakePrimitives, Fips204Framing> {
  static constexpr std::string_view kName = "ML-DSA-65";
  static constexpr std::string_view kOid = "2.16.840.1.101.3.4.3.18";
  static constexpr double kMeanAttempts = 5.14;
};

struct MlDsa87 : Scheme<Level5, ShakePrimitives, Fips204Framing> {
  static constexpr std::string_view kName = "ML-DSA-87";
  static constexpr std::string_view kOid = "2.16.840.1.101.3.4.3.19";
  static constexpr double kMeanAttempts = 3.91;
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

using AllSchemes = SchemeList<MlDsa44, MlDsa65, MlDsa87>;

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_INTERNAL_SCHEMES_H_
