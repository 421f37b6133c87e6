// The gRPC channel under Client, for callers that want the asynchronous stubs.

#ifndef PQSIGN_CLIENT_CHANNEL_H_
#define PQSIGN_CLIENT_CHANNEL_H_

#include <grpcpp/channel.h>
#include <grpcpp/support/channel_arguments.h>
#include <grpcpp/support/status.h>

#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/connection_options.h"

namespace pqsign {

// Each channel has a connection of its own, made on first use. Fails if the
// address or a TLS file is bad.
absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(
    const ConnectionOptions& options, grpc::ChannelArguments arguments = {});

// The two libraries number their codes alike.
inline absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()),
          status.error_message()};
}

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CHANNEL_H_
