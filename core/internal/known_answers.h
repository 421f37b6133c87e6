// What the start-up self-test expects of each algorithm.

#ifndef PQSIGN_CORE_INTERNAL_KNOWN_ANSWERS_H_
#define PQSIGN_CORE_INTERNAL_KNOWN_ANSWERS_H_

#include <array>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/composite/schemes.h"
#include "core/internal/schemes.h"

namespace pqsign::internal {

// The first 16 bytes of SHAKE256, in hex.
std::string Fingerprint(ByteView bytes, Backend backend);

// Each message is signed deterministically, and is chosen so that the r0, z
// and hint checks all reject an attempt. The c t0 check cannot fail for
// ML-DSA-65 or -87, and is all but never the first to fail for ML-DSA-44.
struct KnownAnswer {
  std::string_view message;
  std::string_view public_key;  // Fingerprints.
  std::string_view signature;
};

inline constexpr std::string_view kKnownAnswerSeed =
    "pqsign known-answer test seed 01";

// Indexed by Algorithm::index_in_family. A test checks them against another
// implementation.
inline constexpr std::array<KnownAnswer, AllSchemes::kSize> kKnownAnswers = {{
    {"510", "e42c2f4769625a83872d79a906665beb",
     "04f7ed9585fae950fac24b3f48b59dc0"},
    {"1380", "9e1d9f4788637b2cbf7fd5c66e08c5fa",
     "ab06e23f5d46e8386ebd79b4daba8b16"},
    {"270", "73f304e9df6a8f8ca7035fff04a286a0",
     "89a9a9642cf2bf8c8301c27c836cc757"},
}};

// Of the key whose seed is that one twice. They also pin down how a stored seed
// gives an ECDSA key, which no standard says.
inline constexpr std::array<std::string_view, kComposites.size()> kCompositePublicKeys = {
};

absl::Status CheckKnownAnswer(const Algorithm& algorithm,
                              const KnownAnswer& answer, Backend backend);

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_INTERNAL_KNOWN_ANSWERS_H_
