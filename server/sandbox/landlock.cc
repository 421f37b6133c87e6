#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <filesystem>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "server/sandbox/layers.h"
#include "server/sandbox/sandbox.h"
#include "server/system/descriptor.h"

namespace pqsign {
namespace {

// Newer than the toolchain's kernel headers. See landlock(7).
constexpr uint64_t kTruncate = 1U << 14U;  // From version 3.
constexpr uint64_t kScopeAbstractSockets =
    1;  // From version 6, as is the next.
constexpr uint64_t kScopeSignals = 2;
struct RulesetAttributes {
  uint64_t handled_access_fs = 0;
  uint64_t handled_access_net = 0;
  uint64_t scoped = 0;
};

constexpr uint64_t kForFiles =
    LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG |
    LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |
    LANDLOCK_ACCESS_FS_REMOVE_DIR;
constexpr uint64_t kForSockets =
    LANDLOCK_ACCESS_FS_MAKE_SOCK | LANDLOCK_ACCESS_FS_REMOVE_FILE;
constexpr uint64_t kNowhere =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_MAKE_CHAR |
    LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_FIFO |
    LANDLOCK_ACCESS_FS_MAKE_SYM;

absl::Status Failed() {
  return absl::ErrnoToStatus(errno, "cannot apply Landlock");
}

absl::Status Allow(const Descriptor& ruleset,
                   const std::filesystem::path& folder, uint64_t access) {
  ABSL_ASSIGN_OR_RETURN(const Descriptor parent,
                        Descriptor::Open(folder, O_PATH | O_DIRECTORY));
  const landlock_path_beneath_attr rule = {access, parent.get()};
  return syscall(SYS_landlock_add_rule, ruleset.get(),
                 LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0
             ? absl::OkStatus()
             : Failed();
}

}  // namespace

// Reading stays open: reloaded rules and rotated certificates may name or link
// to any file, and a ruleset cannot be widened later.
absl::Status ApplyLandlock(const WritableFolders& folders) {
  const int64_t version = syscall(SYS_landlock_create_ruleset, nullptr, 0,
                                  LANDLOCK_CREATE_RULESET_VERSION);
  if (version < 0) return absl::UnimplementedError(Failed().message());

  const uint64_t for_files = kForFiles | (version >= 3 ? kTruncate : 0);
  const RulesetAttributes attributes = {
      .handled_access_fs = for_files | kForSockets | kNowhere,
      .scoped = version >= 6 ? kScopeAbstractSockets | kScopeSignals : 0};
  const Descriptor ruleset(static_cast<int>(syscall(
      SYS_landlock_create_ruleset, &attributes, sizeof(attributes), 0)));
  if (!ruleset.valid()) return Failed();
  for (const std::filesystem::path& folder : folders.for_files) {
    ABSL_RETURN_IF_ERROR(Allow(ruleset, folder, for_files));
  }
  for (const std::filesystem::path& folder : folders.for_sockets) {
    ABSL_RETURN_IF_ERROR(Allow(ruleset, folder, kForSockets));
  }
  return syscall(SYS_landlock_restrict_self, ruleset.get(), 0) == 0
             ? absl::OkStatus()
             : Failed();
}

}  // namespace pqsign
