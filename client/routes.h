// The channels of one Client, and the choice between them.

#ifndef PQSIGN_CLIENT_ROUTES_H_
#define PQSIGN_CLIENT_ROUTES_H_

#include <grpcpp/channel.h>

#include <chrono>
#include <memory>
#include <optional>
#include <tuple>

#include "client/channel.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "pqsign/v1/kem_service.grpc.pb.h"
#include "pqsign/v1/key_service.grpc.pb.h"
#include "pqsign/v1/seal_service.grpc.pb.h"
#include "pqsign/v1/signing_service.grpc.pb.h"

namespace pqsign {

using HealthStub = grpc::health::v1::Health::Stub;
using KemStub = v1::KemService::Stub;
using KeyStub = v1::KeyService::Stub;
using SealStub = v1::SealService::Stub;
using SigningStub = v1::SigningService::Stub;

// A channel, with a stub for each service.
struct Route {
  explicit Route(const std::shared_ptr<grpc::Channel>& opened);

  bool IsUp() const {
    return channel->GetState(/*try_to_connect=*/false) == GRPC_CHANNEL_READY;
  }

  template <typename Stub>
  Stub& StubOf() const {
    return *std::get<std::unique_ptr<Stub>>(stubs);
  }

  std::shared_ptr<grpc::Channel> channel;
  std::tuple<std::unique_ptr<HealthStub>, std::unique_ptr<KeyStub>,
             std::unique_ptr<SigningStub>, std::unique_ptr<KemStub>,
             std::unique_ptr<SealStub>>
      stubs;
};

// gRPC's balancing sends nothing to a replica that is not ready. But such a one
// can still do some things, and can say why it will not do the rest. So an
// address that may have replicas gets two channels.
class Routes {
 public:
  explicit Routes(const Dialer& dialer);

  // To one daemon, ready or not, for as long as the connection lasts.
  const Route& direct() const { return direct_; }

  // To the ready replicas in turn or, if there is none, the direct one.
  const Route& Choose(std::chrono::system_clock::time_point deadline) const;

  bool IsBalanced(const Route& route) const { return &route != &direct_; }
  bool HasReadyReplica() const { return balanced_ && balanced_->IsUp(); }

 private:
  Route direct_;
  std::optional<Route> balanced_;
};

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_ROUTES_H_
