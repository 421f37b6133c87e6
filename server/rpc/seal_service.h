// The gRPC service for the seal and backups. Its server must use
// Exchange::Allocator.

#ifndef PQSIGN_SERVER_RPC_SEAL_SERVICE_H_
#define PQSIGN_SERVER_RPC_SEAL_SERVICE_H_

#include <memory>

#include "grpcpp/impl/service_type.h"
#include "server/custody/custodian.h"
#include "server/metrics/registry.h"
#include "server/queue/admission.h"

namespace pqsign {

std::unique_ptr<grpc::Service> NewSealService(Custodian& custodian,
                                              Admission& admission,
                                              Registry& registry);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_SEAL_SERVICE_H_
