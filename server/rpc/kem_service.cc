#include <memory>

#include "core/bytes.h"
#include "core/secret.h"
#include "pqsign/v1/kem_service.grpc.pb.h"
#include "server/rpc/door.h"
#include "server/rpc/services.h"
#include "server/rpc/single_call.h"
#include "server/rpc/unary_call.h"
#include "server/signing/engine.h"

namespace pqsign {
namespace {

template <typename Request, typename Response>
class KemCall final : public SingleCall<Request, Response> {
 public:
  using SingleCall<Request, Response>::SingleCall;

  // This copy is ours to wipe. Those in gRPC's buffers are out of reach.
  ~KemCall() override {
    Wipe(AsMutableBytes(*this->response().mutable_shared_secret()));
  }
};

using Api = v1::KemService;
using RawService = Api::WithRawCallbackMethod_Encapsulate<
    Api::WithRawCallbackMethod_Decapsulate<Api::Service>>;

class KemService final : public RawService {
 public:
  KemService(Engine& engine, Admission& admission, Registry& registry)
      : engine_(engine),
        encapsulate_("Encapsulate", Lane::kUnary, admission, registry),
        decapsulate_("Decapsulate", Lane::kUnary, admission, registry) {}

  Reactor* Encapsulate(Context* context, const Wire* in, Wire* out) override {
    using Call = KemCall<v1::EncapsulateRequest, v1::EncapsulateResponse>;
    return (new Call({encapsulate_, context, in, out}, engine_))->Run();
  }
  Reactor* Decapsulate(Context* context, const Wire* in, Wire* out) override {
    using Call = KemCall<v1::DecapsulateRequest, v1::DecapsulateResponse>;
    return (new Call({decapsulate_, context, in, out}, engine_))->Run();
  }

 private:
  Engine& engine_;
  const Door encapsulate_;
  const Door decapsulate_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewKemService(Engine& engine,
                                             Admission& admission,
                                             Registry& registry) {
  return std::make_unique<KemService>(engine, admission, registry);
}

}  // namespace pqsign
