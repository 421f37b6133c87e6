// Sealing a secret under a key, with AES-256-GCM-SIV (RFC 8452). The functions
// must run on a LockedThread, where the key schedule lives and is wiped.

#ifndef PQSIGN_SERVER_KEYS_SEAL_H_
#define PQSIGN_SERVER_KEYS_SEAL_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/bytes.h"

namespace pqsign {

inline constexpr size_t kSealingKeySize = 32;
using SealingKey = std::span<const uint8_t, kSealingKeySize>;

// Returns a random 12-byte nonce, the ciphertext and a 16-byte tag, which also
// covers `associated`.
std::string Seal(SealingKey key, std::string_view associated, ByteView secret);

// Returns the part of `out` that holds the secret. Returns nothing if any input
// differs from Seal's, or if the secret does not fit.
std::optional<ByteView> Unseal(SealingKey key, std::string_view associated,
                               std::string_view sealed, MutableByteView out);

// Fills `seed` from SHAKE256(purpose || key). No purpose starts with another.
void DeriveSeed(SealingKey key, std::string_view purpose, MutableByteView seed);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_SEAL_H_
