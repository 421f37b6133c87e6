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

// Each message is signed deterministically. ML-DSA's are chosen so that the r0,
// z and hint checks all reject an attempt. The c t0 check cannot fail for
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
    {"3.1", "b4f206a8bd9c1d8a6f1c9e3066fd39a0",
     "004a634a17f34b3f72c8551280846e40"},
    {"3.1", "6c8e4f11400723d2d11bc3b62b7f3895",
     "1b09602f5931d005f5c74b46b39c6088"},
    {"3.1", "8e840477b3df3af3f3bafad680312dbc",
     "8e066e0776151ab226d6b89c6a8e8224"},
    {"3.1", "7c47a246ad3222418df2ade86edf6141",
     "4b001144b8bce9f40f560d6b42870b91"},
    {"3.1", "e295d95c67485dc182fefc38aab6ef36",
     "215c1e392b26ddc9f385df52005c141d"},
    {"3.1", "fde42185db490ad46744127661ab4eef",
     "c2e209c77bafeab8b05e7cdd379b2b7c"},
    {"3.1", "aed15fe710b7a5afc40be4e16922d366",
     "ae5746ca61d78f4be5c40f5d8a9dba2f"},
    {"3.1", "1918d82ea728d480594884f873e8e726",
     "000512fa95de6a31cfc5cd3e86205357"},
    {"3.1", "e2443868f2880869ed1ed1de4ea58e30",
     "16bf7e4a386e1104b672252ce1bbf1ea"},
}};

// Of the key whose seed is that one twice. They also pin down how a stored seed
// gives an ECDSA key, which no standard says.
inline constexpr std::array<std::string_view, kComposites.size()>
    kCompositePublicKeys = {
        "c915b6dd799be5cbabf572de8241c6a2", "a784d1d8c420c2d900630d695111f26e",
        "01f25c239ebe697f0eccf4956d55bd32", "3de0e5367080402226bb44bcd9eb39d5",
        "349a935c03dee186b4462e1efa752bf8", "835a286ea34a112206fc8c2f75470021",
        "3d8a30960413f27b84a3082d3f44732c",
};

absl::Status CheckKnownAnswer(const Algorithm& algorithm,
                              const KnownAnswer& answer, Backend backend);

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_INTERNAL_KNOWN_ANSWERS_H_
