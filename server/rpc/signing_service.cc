#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "pqsign/v1/signing_service.grpc.pb.h"
#include "server/rpc/action.h"
#include "server/rpc/call_record.h"
#include "server/rpc/convert.h"
#include "server/rpc/door.h"
#include "server/rpc/services.h"
#include "server/rpc/single_call.h"
#include "server/rpc/unary_call.h"
#include "server/rpc/upload.h"
#include "server/signing/engine.h"
#include "server/signing/task.h"

namespace pqsign {
namespace {

template <typename Request, typename Response>
class BatchCall final : public UnaryCall<Request, Response>, private Task {
 public:
  BatchCall(const Arrival& arrival, const BatchDoor& door, Engine& engine)
      : UnaryCall<Request, Response>(arrival),
        Task(this->exchange()),
        door_(door),
        engine_(engine) {}

 private:
  absl::Status Start() override {
    const auto& requests = this->request().requests();
    auto& results = *this->response().mutable_results();
    door_.size.Observe(requests.size());
    operations_.reserve(requests.size());
    results.Reserve(requests.size());
    for (const auto& request : requests) {
      Operation& operation = operations_.emplace_back();
      auto& response = *results.Add()->mutable_response();
      operation.status = this->exchange().pass().Authorize(
          ActionOnKey(door_.access.permission, request));
      if (operation.status.ok()) {
        operation.status = Decode(request, response, operation);
      }
    }
    engine_.Submit(*this, operations_);
    return absl::OkStatus();
  }

  void Done() override {
    absl::Status outcome = this->exchange().StillWaiting();
    size_t succeeded = 0;
    auto result = this->response().mutable_results()->begin();
    for (const Operation& operation : operations_) {
      if (operation.status.ok()) {
        Encode(operation, *result->mutable_response());
        ++succeeded;
      } else {
        result->mutable_error()->set_code(operation.status.raw_code());
        result->mutable_error()->set_message(operation.status.message());
        door_.items.Add(operation.status.code());
        // That is no fault of the item. Only a failed call is sent on to
        // another replica.
        if (absl::IsUnavailable(operation.status)) {
          outcome.Update(operation.status);
        }
      }
      ++result;
    }
    door_.items.Add(absl::StatusCode::kOk, succeeded);
    this->Finish(std::move(outcome));
  }

  std::optional<AuditEntry> Describe(const absl::Status&) override {
    return OperationsEntry(door_.access, this->exchange().identity(),
                           operations_);
  }

  const BatchDoor& door_;
  Engine& engine_;
  std::vector<Operation> operations_;
};

using Api = v1::SigningService;
using RawService = Api::WithRawCallbackMethod_Sign<
    Api::WithRawCallbackMethod_Verify<Api::WithRawCallbackMethod_BatchSign<
        Api::WithRawCallbackMethod_BatchVerify<
            Api::WithRawCallbackMethod_SignChunked<Api::Service>>>>>;

class SigningService final : public RawService {
 public:
  SigningService(Engine& engine, Admission& admission, Registry& registry)
      : engine_(engine),
        sign_("Sign", Lane::kUnary, admission, registry),
        verify_("Verify", Lane::kUnary, admission, registry),
        batch_sign_("BatchSign", admission, registry),
        batch_verify_("BatchVerify", admission, registry),
        sign_chunked_("SignChunked", Lane::kBulk, admission, registry) {}

  Reactor* Sign(Context* context, const Wire* in, Wire* out) override {
    using Call = SingleCall<v1::SignRequest, v1::SignResponse>;
    return (new Call({sign_, context, in, out}, engine_))->Run();
  }
  Reactor* Verify(Context* context, const Wire* in, Wire* out) override {
    using Call = SingleCall<v1::VerifyRequest, v1::VerifyResponse>;
    return (new Call({verify_, context, in, out}, engine_))->Run();
  }
  Reactor* BatchSign(Context* context, const Wire* in, Wire* out) override {
    using Call = BatchCall<v1::BatchSignRequest, v1::BatchSignResponse>;
    const BatchDoor& door = batch_sign_;
    return (new Call({door, context, in, out}, door, engine_))->Run();
  }
  Reactor* BatchVerify(Context* context, const Wire* in, Wire* out) override {
    using Call = BatchCall<v1::BatchVerifyRequest, v1::BatchVerifyResponse>;
    const BatchDoor& door = batch_verify_;
    return (new Call({door, context, in, out}, door, engine_))->Run();
  }
  grpc::ServerReadReactor<Wire>* SignChunked(Context* context,
                                             Wire* out) override {
    return StartUpload(sign_chunked_, context, *out, engine_);
  }

 private:
  Engine& engine_;
  const Door sign_;
  const Door verify_;
  const BatchDoor batch_sign_;
  const BatchDoor batch_verify_;
  const Door sign_chunked_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewSigningService(Engine& engine,
                                                 Admission& admission,
                                                 Registry& registry) {
  return std::make_unique<SigningService>(engine, admission, registry);
}

}  // namespace pqsign
