#include "server/keys/seal_record.h"

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/bytes.h"
#include "formats/custody.h"
#include "server/keys/fields.h"
#include "server/keys/record.h"
#include "server/keys/seal.h"
#include "server/keys/seal_info.h"

namespace pqsign {
namespace {

std::string RootKeyData(const SealInfo& seal) {
  return EncodeFields("pqsign root key", kStoreFormat, seal.kind, seal.id,
                      seal.threshold, seal.shares);
}

std::string RecoveryKeyData() { return EncodeFields(kRecoveryKeyLabel); }

}  // namespace

void SealRecord::SealRootKey(SealingKey seal_key, SealingKey root_key) {
  sealed_root_key = Seal(seal_key, RootKeyData(seal), root_key);
}

bool SealRecord::OpenRootKey(
    SealingKey seal_key, std::span<uint8_t, kSealingKeySize> root_key) const {
  return Unseal(seal_key, RootKeyData(seal), sealed_root_key, root_key)
      .has_value();
}

void SealRecord::SealRecoveryKey(SealingKey root_key,
                                 std::string_view public_key) {
  sealed_recovery_key = Seal(root_key, RecoveryKeyData(), AsBytes(public_key));
}

absl::StatusOr<std::string> SealRecord::OpenRecoveryKey(
    SealingKey root_key) const {
  if (sealed_recovery_key.empty()) return std::string();
  std::string public_key(CustodyKem().public_key_size, '\0');
  if (Unseal(root_key, RecoveryKeyData(), sealed_recovery_key,
             AsMutableBytes(public_key))) {
    return public_key;
  }
  return absl::DataLossError(
      "the stored recovery key fails authentication: it was damaged or "
      "tampered with. Set a new one with `pqsign backup init`");
}

}  // namespace pqsign
