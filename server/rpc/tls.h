// The credentials of the TCP listener: TLS 1.3, with client certificates.

#ifndef PQSIGN_SERVER_RPC_TLS_H_
#define PQSIGN_SERVER_RPC_TLS_H_

#include <memory>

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

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_TLS_H_
