// The store's one row about itself: the root key under the seal key, and the
// recovery key. docs/security.md gives the format. Its methods must run on a
// LockedThread.

#ifndef PQSIGN_SERVER_KEYS_SEAL_RECORD_H_
#define PQSIGN_SERVER_KEYS_SEAL_RECORD_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/keys/seal.h"
#include "server/keys/seal_info.h"

namespace pqsign {

struct SealRecord {
  // Both also authenticate `seal`.
  void SealRootKey(SealingKey seal_key, SealingKey root_key);
  [[nodiscard]] bool OpenRootKey(
      SealingKey seal_key, std::span<uint8_t, kSealingKeySize> root_key) const;

  // It is public, and sealed only so that no edit to the store can redirect a
  // backup. The second gives an empty key if there is none, and fails with
  // DataLoss.
  void SealRecoveryKey(SealingKey root_key, std::string_view public_key);
  absl::StatusOr<std::string> OpenRecoveryKey(SealingKey root_key) const;

  SealInfo seal;
  std::string sealed_root_key;
  std::string sealed_recovery_key;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_SEAL_RECORD_H_
