// The gRPC channels under Client, for callers that want the asynchronous stubs.

#ifndef PQSIGN_CLIENT_CHANNEL_H_
#define PQSIGN_CLIENT_CHANNEL_H_

#include <grpcpp/channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/channel_arguments.h>
#include <grpcpp/support/client_interceptor.h>
#include <grpcpp/support/status.h>

#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/address.h"
#include "client/connection_options.h"

namespace pqsign {

// Opens channels that share one reading of the TLS files, and one token.
class Dialer {
 public:
  // Fails if the address or a TLS file is bad, or there is no good token.
  static absl::StatusOr<Dialer> Create(const ConnectionOptions& options);

  const Address& address() const { return address_; }

  // The same, for one of the address's replicas.
  Dialer For(Address replica) const;

  // Each channel has connections of its own, made on first use.
  std::shared_ptr<grpc::Channel> Open(grpc::ChannelArguments arguments) const;

 private:
  Dialer() = default;

  Address address_ = {};
  std::shared_ptr<grpc::ChannelCredentials> credentials_;
  std::shared_ptr<grpc::experimental::ClientInterceptorFactoryInterface>
      token_sender_;
};

// The two libraries number their codes alike.
inline absl::Status FromGrpc(const grpc::Status& status) {
  return {static_cast<absl::StatusCode>(status.error_code()),
          status.error_message()};
}

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CHANNEL_H_
