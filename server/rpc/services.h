// The gRPC services. Their server must use Exchange::Allocator.

#ifndef PQSIGN_SERVER_RPC_SERVICES_H_
#define PQSIGN_SERVER_RPC_SERVICES_H_

#include <memory>

#include "grpcpp/impl/service_type.h"
#include "server/keys/key_manager.h"
#include "server/metrics/registry.h"
#include "server/queue/admission.h"
#include "server/signing/engine.h"

namespace pqsign {

std::unique_ptr<grpc::Service> NewKeyService(KeyManager& keys,
                                             Admission& admission,
                                             Registry& registry);

std::unique_ptr<grpc::Service> NewSigningService(Engine& engine,
                                                 Admission& admission,
                                                 Registry& registry);

std::unique_ptr<grpc::Service> NewKemService(Engine& engine,
                                             Admission& admission,
                                             Registry& registry);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_SERVICES_H_
