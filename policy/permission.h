// What a caller can be allowed to do. docs/access.md describes each.

#ifndef PQSIGN_POLICY_PERMISSION_H_
#define PQSIGN_POLICY_PERMISSION_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace pqsign {

enum class Permission : uint8_t {
  kRead,  // Comes with every other one.
  kSign,
  kSignMu,
  kVerify,
  kDecapsulate,
  kCreate,
  kImport,
  kRotate,
  kDisable,
  kEnable,
  kDestroy,
  kCancelDestruction,
  kSeal,
  kUnseal,
  kBackup,
  kAdminister,  // No rule can grant it: it is the socket's owner's alone.
};

// As a policy spells them. Indexed by Permission.
inline constexpr auto kPermissionNames = std::to_array<std::string_view>(
    {"read", "sign", "sign-mu", "verify", "decapsulate", "create", "import",
     "rotate", "disable", "enable", "destroy", "cancel-destruction", "seal",
     "unseal", "backup", "administer"});
static_assert(kPermissionNames.size() ==
              static_cast<size_t>(Permission::kAdminister) + 1);

inline constexpr auto kGrantableNames =
    std::span(kPermissionNames).first<kPermissionNames.size() - 1>();

constexpr std::string_view NameOf(Permission permission) {
  return kPermissionNames[static_cast<size_t>(permission)];
}

}  // namespace pqsign

#endif  // PQSIGN_POLICY_PERMISSION_H_
