// The credentials of the TCP listener: TLS 1.3. A client's certificate must
// be good, but one that sends tokens needs none.

#ifndef PQSIGN_SERVER_RPC_TLS_H_
#define PQSIGN_SERVER_RPC_TLS_H_

#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/config/config.h"

namespace grpc {
class ServerCredentials;
}  // namespace grpc

namespace pqsign {

class FileWatcher;

// Reads the files as PEM or DER. Fails, naming the file, if one is
// missing or malformed, or if the key is not the certificate's. Given a
// `watcher`, new handshakes follow the files whenever those are good.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> LoadTlsCredentials(
    const TlsPaths& files, FileWatcher* watcher = nullptr);

// Starts no thread, unlike loading them, so it can come before the sandbox and
// before anything is created.
absl::Status CheckTlsFilesExist(const TlsPaths& files);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_TLS_H_
