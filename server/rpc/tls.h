// The credentials of the TCP listener: TLS 1.3, with client certificates.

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

// Reads the files once, as PEM or DER. Fails, naming the file, if one is
// missing or malformed, or if the key is not the certificate's.
absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> LoadTlsCredentials(
    const TlsPaths& files);

// Starts no thread, unlike loading them, so it can come before the sandbox and
// before anything is created.
absl::Status CheckTlsFilesExist(const TlsPaths& files);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_TLS_H_
