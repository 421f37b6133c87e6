// Sends a bearer token with every call of the channels that share it.

#ifndef PQSIGN_CLIENT_TOKEN_SENDER_H_
#define PQSIGN_CLIENT_TOKEN_SENDER_H_

#include <grpcpp/support/client_interceptor.h>

#include <memory>

#include "absl/status/statusor.h"
#include "client/connection_options.h"

namespace pqsign {

// Fails if there is no good token within the timeout. A job's token is renewed
// as it ages, in a small part of a call's time. A
// regular file is read again each second that it is needed, as Kubernetes
// replaces tokens before they expire. If either fails, the last good token is
// sent.
absl::StatusOr<
    std::shared_ptr<grpc::experimental::ClientInterceptorFactoryInterface>>
NewTokenSender(const ConnectionOptions& options);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_TOKEN_SENDER_H_
