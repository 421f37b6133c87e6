// What the daemon and its clients agree on about seals and recovery keys.

#ifndef PQSIGN_FORMATS_CUSTODY_H_
#define PQSIGN_FORMATS_CUSTODY_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "core/algorithm.h"
#include "core/bytes.h"

namespace pqsign {

// Of a seal key, of a share's value, and of a recovery key, which is an X-Wing
// seed.
inline constexpr size_t kCustodySecretSize = 32;
using CustodySecret = std::span<uint8_t, kCustodySecretSize>;

// A seal's id is random. A recovery key's is the start of its fingerprint.
inline constexpr size_t kCustodyIdSize = 16;
inline constexpr size_t kFingerprintSize = 32;

inline constexpr int64_t kMaxShares = 50;

// The kinds of seal, as the API and the store spell them.
inline constexpr std::string_view kKeyFileSeal = "key-file";
inline constexpr std::string_view kPassphraseSeal = "passphrase";
inline constexpr std::string_view kSharesSeal = "shares";

// What a secret is wrapped for, so that it serves as nothing else.
inline constexpr std::string_view kSealKeyLabel = "pqsign seal key";
inline constexpr std::string_view kNewSealKeyLabel = "pqsign new seal key";
inline constexpr std::string_view kShareLabel = "pqsign seal share";
inline constexpr std::string_view kRecoveryKeyLabel = "pqsign recovery key";

// X-Wing.
const Algorithm& CustodyKem();

// SHA-256 of a raw public key.
std::string Fingerprint(ByteView public_key);
std::string RecoveryKeyId(ByteView public_key);

// Fails with InvalidArgument unless `threshold` of `count` is a useful split.
absl::Status CheckSplit(int64_t threshold, int64_t count);

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_CUSTODY_H_
