// A unary call that is one operation of the engine.

#ifndef PQSIGN_SERVER_RPC_SINGLE_CALL_H_
#define PQSIGN_SERVER_RPC_SINGLE_CALL_H_

#include <optional>

#include "absl/status/status.h"
#include "server/rpc/call_record.h"
#include "server/rpc/convert.h"
#include "server/rpc/unary_call.h"
#include "server/signing/engine.h"
#include "server/signing/task.h"

namespace pqsign {

template <typename Request, typename Response>
class SingleCall : public UnaryCall<Request, Response>, private Task {
 public:
  SingleCall(const Arrival& arrival, Engine& engine)
      : UnaryCall<Request, Response>(arrival),
        Task(this->exchange()),
        engine_(engine) {}

 private:
  absl::Status Start() override {
    operation_.status = Decode(this->request(), this->response(), operation_);
    engine_.Submit(*this, {&operation_, 1});
    return absl::OkStatus();
  }

  void Done() override {
    if (operation_.status.ok()) Encode(operation_, this->response());
    this->Finish(operation_.status);
  }

  std::optional<AuditEntry> Describe(const absl::Status&) override {
    return OperationsEntry(this->exchange().method(),
                           this->exchange().identity(), {&operation_, 1});
  }

  Engine& engine_;
  Operation operation_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_SINGLE_CALL_H_
