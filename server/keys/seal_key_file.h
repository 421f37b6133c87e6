// The seal key's file: 32 bytes in base64, as from `openssl rand -base64 32`.
// Both functions must run on a LockedThread.

#ifndef PQSIGN_SERVER_KEYS_SEAL_KEY_FILE_H_
#define PQSIGN_SERVER_KEYS_SEAL_KEY_FILE_H_

#include <cstdint>
#include <filesystem>
#include <span>

#include "absl/status/status.h"
#include "server/keys/seal.h"

namespace pqsign {

// Writes a fresh key, unless the file exists.
absl::Status CreateSealKeyFile(const std::filesystem::path& path);

// Ignores a byte order mark, white space, and comments from # to a line's end.
absl::Status ReadSealKeyFile(const std::filesystem::path& path,
                             std::span<uint8_t, kSealingKeySize> key);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_SEAL_KEY_FILE_H_
