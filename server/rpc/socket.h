#ifndef PQSIGN_SERVER_RPC_SOCKET_H_
#define PQSIGN_SERVER_RPC_SOCKET_H_

#include <filesystem>

#include "absl/status/status.h"

namespace pqsign {

// Makes the folder of the Unix socket at `path`. gRPC replaces any socket that
// is there, so this fails unless the name is free or was left by a dead
// process.
absl::Status PrepareSocket(const std::filesystem::path& path);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_SOCKET_H_
