#include "server/rpc/reflection_guard.h"

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "grpc/grpc.h"
#include "grpcpp/server_context.h"
#include "server/access/methods.h"
#include "server/rpc/peer.h"

namespace pqsign {
namespace {

namespace rpc = grpc::experimental;

class Guard final : public rpc::Interceptor {
 public:
  Guard(const Gate& gate, grpc::ServerContextBase& call)
      : pass_(gate), call_(call) {}

  void Intercept(rpc::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(
            rpc::InterceptionHookPoints::POST_RECV_INITIAL_METADATA)) {
      // The service still runs, but can neither read nor write.
      if (const absl::Status status = Decide(); !status.ok()) {
        grpc_call_cancel_with_status(
            call_.c_call(), static_cast<grpc_status_code>(status.code()),
            std::string(status.message()).c_str(), nullptr);
      }
    }
    batch->Proceed();
  }

 private:
  absl::Status Decide() {
    const Method& method = MethodNamed("ServerReflectionInfo");
    const absl::Status known = pass_.Enter(method, PeerOf(call_).credentials);
    return known.ok() ? pass_.Authorize({method.permission, std::nullopt})
                      : known;
  }

  Pass pass_;
  grpc::ServerContextBase& call_;
};

class Factory final : public rpc::ServerInterceptorFactoryInterface {
 public:
  explicit Factory(const Gate& gate) : gate_(gate) {}

  rpc::Interceptor* CreateServerInterceptor(rpc::ServerRpcInfo* call) override {
    const bool reflects =
        call->method() != nullptr &&
        std::string_view(call->method()).starts_with("/grpc.reflection.");
    return reflects ? new Guard(gate_, *call->server_context()) : nullptr;
  }

 private:
  const Gate& gate_;
};

}  // namespace

std::unique_ptr<rpc::ServerInterceptorFactoryInterface> NewReflectionGuard(
    const Gate& gate) {
  return std::make_unique<Factory>(gate);
}

}  // namespace pqsign
