#ifndef PQSIGN_SERVER_RPC_SOCKET_H_
#define PQSIGN_SERVER_RPC_SOCKET_H_

#include <sys/types.h>

#include <filesystem>

#include "absl/status/status.h"

namespace pqsign {

// Makes the folder of the Unix socket at `path`. gRPC replaces any socket that
// is there, so this fails unless the name is free or was left by a dead
// process.
absl::Status PrepareSocket(const std::filesystem::path& path);

// Makes the folder of a socket that `group` is to reach, unless it exists.
absl::Status PrepareGroupFolder(const std::filesystem::path& folder,
                                gid_t group);

// Until this, a new socket is its owner's alone.
absl::Status OpenSocketToGroup(const std::filesystem::path& path, gid_t group);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_SOCKET_H_
