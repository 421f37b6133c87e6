// The gRPC server: its listeners, its limits, health and reflection.

#ifndef PQSIGN_SERVER_RPC_SERVER_H_
#define PQSIGN_SERVER_RPC_SERVER_H_

#include <memory>
#include <mutex>

#include "absl/status/status.h"
#include "server/access/gate.h"
#include "server/audit/log.h"
#include "server/config/config.h"
#include "server/custody/custodian.h"
#include "server/keys/key_manager.h"
#include "server/metrics/registry.h"
#include "server/queue/admission.h"
#include "server/replica/lease.h"
#include "server/signing/engine.h"

namespace grpc {
class Server;
class ServerCredentials;
class Service;
}  // namespace grpc

namespace pqsign {

// All the constructor's arguments must outlive it.
class RpcServer {
 public:
  RpcServer(const Config& config, KeyManager& keys, Engine& engine,
            Custodian& custodian, Lease& lease, Admission& admission,
            AuditLog& audit, Registry& registry);

  // Refuses new calls, and gives those in progress the configured time to
  // finish before it cancels them.
  ~RpcServer();

  // `gate` must outlive the server. `tls` is for the TCP listener, if the
  // configuration has one.
  absl::Status Start(const Gate& gate,
                     std::shared_ptr<grpc::ServerCredentials> tls);

 private:
  void ReportHealth();

  const Config& config_;
  Custodian& custodian_;
  Lease& lease_;
  AuditLog& audit_;
  std::mutex health_mutex_;
  std::unique_ptr<grpc::Service> key_service_;
  std::unique_ptr<grpc::Service> signing_service_;
  std::unique_ptr<grpc::Service> kem_service_;
  std::unique_ptr<grpc::Service> seal_service_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_SERVER_H_
