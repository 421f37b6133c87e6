// What the start-up self-test expects of each KEM.

#ifndef PQSIGN_CORE_KEM_KNOWN_ANSWERS_H_
#define PQSIGN_CORE_KEM_KNOWN_ANSWERS_H_

#include <array>
#include <string_view>

#include "absl/status/status.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/kem/algorithms.h"

namespace pqsign::internal {

// Fingerprints, as in core/internal/known_answers.h.
struct KemKnownAnswer {
  std::string_view public_key;
  std::string_view encapsulation;  // The ciphertext, then the shared secret.
  std::string_view rejection;      // The secret once the first bit is flipped.
};

// Each KEM takes as much of these as it needs.
inline constexpr std::string_view kKemKnownAnswerSeed =
    "pqsign known-answer test seed 01pqsign known-answer test seed 02";
inline constexpr std::string_view kKemKnownAnswerRandomness =
    "pqsign known-answer test coins 1pqsign known-answer test coins 2";

// Indexed by Algorithm::index_in_family. They come from kyber-py 1.2.0, with
// OpenSSL's X25519, AES and SHA-2 for X-Wing and Kyber-90s.
inline constexpr std::array<KemKnownAnswer, kKemAlgorithms.size()>
    kKemKnownAnswers = {{
        {"91aca31560187384d45cd4f4944f5007", "b6b8c2451d21781c9cfe0acfc29bb905",
         "01802dd5a5194474cb55ac1b661d6f09"},
        {"8713b19c6b90e013547a9c2238eddb73", "7a88cb943b4883e0d3a0aedcadaa944e",
         "42cebfeb4aad3a3b5b0d1132679c35ad"},
        {"6721b0f46193fb8946dc4f7d04400500", "84bf9a8547461eee933cf6efff7c8875",
         "cb2aa20d808bf9cd0b320c1135b7b1a0"},
        {"4d46eb4cec1a9560eb7035117950796c", "38c393ae6586cd3a0ac3f05b53a990b8",
         "21af7e68841ffb49015f2f399b2bb6b4"},
        {"f2777b0302204f1beba94b8f5bc18a26", "26204db439d6f16f3d6dcac87c6dff4a",
         "9e8c8f5806f7a2d1d31d85a7f3f6e894"},
        {"8c71ebeb3c823f44a511bcdf3d1979dd", "b29284c2193811194da48b538c783ea4",
         "d7e92e8fa70b134cf7a58f3d202a6929"},
        {"0a548e8257680f88cae40cb9728e1433", "d9a3c280509efb6a7fbbb30d2028e70b",
         "4e25dfc2694bdae9261fc0d81d48b88a"},
        {"80a805eb07788f034a1ddf4ca5e461a4", "1f56f84df7be1fae18e98250af4a5962",
         "2bedd6f0529e58fa632b0ffcbb098bdc"},
        {"2e5fe51aa9e79c18df251958c26c2b99", "71e7ceabc712becde6366932376d32f0",
         "a1b7b53b3f47c32115c4036500be08dc"},
        {"f8f264098f1a1144b5537ea3ed0a07ce", "01516604d47ff6d09eca80747503986c",
         "79ed5e38e62f20303d88df2aefc3a45b"},
    }};

absl::Status CheckKnownAnswer(const Algorithm& algorithm,
                              const KemKnownAnswer& answer, Backend backend);

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_KEM_KNOWN_ANSWERS_H_
