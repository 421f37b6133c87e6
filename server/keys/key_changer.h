// Disables, enables and destroys stored keys.

#ifndef PQSIGN_SERVER_KEYS_KEY_CHANGER_H_
#define PQSIGN_SERVER_KEYS_KEY_CHANGER_H_

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/audit/log.h"
#include "server/keys/key_info.h"
#include "server/keys/keyring.h"
#include "server/keys/life_cycle.h"
#include "server/keys/record.h"

namespace pqsign {

// For one LockedThread, which makes all changes. It must have a RootKey::Hold.
class KeyChanger {
 public:
  KeyChanger(Keyring& keyring, AuditLog& audit, absl::Duration destroy_delay)
      : keyring_(keyring), audit_(audit), destroy_delay_(destroy_delay) {}

  // Changes one version or, given kWholeKey, all that are not destroyed, in one
  // transaction. Returns them as they now are, the newest first.
  absl::StatusOr<std::vector<KeyInfo>> Apply(std::string_view name,
                                             uint32_t version,
                                             KeyChange change);

  // Destroys the versions whose time has come, unless that cannot be recorded.
  absl::Status DestroyDue();

 private:
  struct Version {
    KeyRecord record;
    KeyInfo info;
  };

  absl::StatusOr<std::vector<Version>> Select(std::string_view name,
                                              uint32_t version);

  // Returns what Apply will, and adds the records that it must write.
  absl::StatusOr<std::vector<KeyInfo>> Plan(std::string_view name,
                                            uint32_t version, KeyChange change,
                                            std::vector<KeyRecord>& changed);

  // One write. It skips the first `damaged` of those due, and counts any more.
  absl::Status DestroySome(int64_t now, size_t& damaged);

  // Puts `record` in `state`, and seals it anew. Returns what it then says.
  absl::StatusOr<KeyInfo> Move(KeyRecord& record, KeyState state);

  Keyring& keyring_;
  AuditLog& audit_;
  const absl::Duration destroy_delay_;
  bool store_may_hold_secrets_ = true;  // A crash may have cut a purge short.
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_KEY_CHANGER_H_
