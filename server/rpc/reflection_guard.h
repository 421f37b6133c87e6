// Puts gRPC's own reflection service behind the gate.

#ifndef PQSIGN_SERVER_RPC_REFLECTION_GUARD_H_
#define PQSIGN_SERVER_RPC_REFLECTION_GUARD_H_

#include <memory>

#include "grpcpp/support/server_interceptor.h"
#include "server/access/gate.h"

namespace pqsign {

// Each reflection stream holds a thread, so strangers must not open any.
std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>
NewReflectionGuard(const Gate& gate);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_REFLECTION_GUARD_H_
