#include "server/sandbox/sandbox.h"

#include <sys/prctl.h>

#include <cerrno>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/sandbox/layers.h"

namespace pqsign {

absl::StatusOr<std::vector<SandboxLayer>> EnterSandbox(
    const WritableFolders& folders) {
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) {
    return absl::ErrnoToStatus(errno, "cannot give up new privileges");
  }
  std::vector<SandboxLayer> layers = {{"landlock", ApplyLandlock(folders)},
                                      {"seccomp", ApplySeccomp()}};
  for (const SandboxLayer& layer : layers) {
    if (!layer.status.ok() && !absl::IsUnimplemented(layer.status)) {
      return layer.status;
    }
  }
  return layers;
}

}  // namespace pqsign
