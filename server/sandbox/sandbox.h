// Takes from the process what a signer never needs, so that a flaw in it cannot
// be used to run programs, reach other processes or change other files.

#ifndef PQSIGN_SERVER_SANDBOX_SANDBOX_H_
#define PQSIGN_SERVER_SANDBOX_SANDBOX_H_

#include <filesystem>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace pqsign {

// The only places that may change. All must exist.
struct WritableFolders {
  std::vector<std::filesystem::path> for_files;
  std::vector<std::filesystem::path> for_sockets;
};

struct SandboxLayer {
  std::string_view name;
  absl::Status status;  // Unimplemented, if this system does not have it.
};

// Binds the calling thread and those that it starts later, so call it while
// there is no other. Fails if a layer that the system has cannot be applied.
absl::StatusOr<std::vector<SandboxLayer>> EnterSandbox(
    const WritableFolders& folders);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_SANDBOX_SANDBOX_H_
