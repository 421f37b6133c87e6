#include "server/confinement.h"

#include <vector>

#include "absl/log/log.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "formats/audit/segments.h"
#include "server/config/config.h"
#include "server/rpc/socket.h"
#include "server/sandbox/sandbox.h"

namespace pqsign {

absl::StatusOr<std::vector<SandboxLayer>> Confine(const Config& config) {
  // The audit folder may be a link to another disk.
  WritableFolders folders = {
      .for_files = {config.data_dir, config.data_dir / kAuditFolder},
      .for_sockets = {config.socket.parent_path()}};
  // The sockets' folders are made now, while that is allowed.
  ABSL_RETURN_IF_ERROR(PrepareSocket(config.socket));
  if (!config.group_socket.empty()) {
    folders.for_sockets.push_back(config.group_socket.parent_path());
    ABSL_RETURN_IF_ERROR(
        PrepareGroupFolder(folders.for_sockets.back(), *config.group));
    ABSL_RETURN_IF_ERROR(PrepareSocket(config.group_socket));
  }

  ABSL_ASSIGN_OR_RETURN(std::vector<SandboxLayer> layers,
                        EnterSandbox(folders));
  for (const auto& [name, status] : layers) {
    if (status.ok()) continue;
    if (config.require_sandbox) {
      return absl::FailedPreconditionError(
          absl::StrCat("--require-sandbox is set, and this system has no ",
                       name, " (", status.message(), ")"));
    }
    LOG(WARNING) << "Running WITHOUT " << name << ", which this system lacks ("
                 << status.message() << "). --require-sandbox forbids that";
  }
  return layers;
}

}  // namespace pqsign
