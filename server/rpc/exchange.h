// One call, from its arrival until its reply has left.
//
// The services take their messages as raw bytes. That way a call is admitted or
// refused before it costs a parse, and a stream can tell a malformed message
// from its end.

#ifndef PQSIGN_SERVER_RPC_EXCHANGE_H_
#define PQSIGN_SERVER_RPC_EXCHANGE_H_

#include <chrono>
#include <cstddef>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "grpcpp/generic/callback_generic_service.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/status.h"
#include "server/access/gate.h"
#include "server/queue/admission.h"
#include "server/queue/caller.h"
#include "server/rpc/door.h"

namespace pqsign {

// It is the call's gRPC context, which gRPC frees only when the reply has been
// sent. So a caller who stops reading keeps paying for what waits for it.
class Exchange final : public grpc::CallbackServerContext, public Caller {
 public:
  // Makes every context of a server an Exchange.
  class Allocator final : public grpc::ContextAllocator {
   public:
    explicit Allocator(const Gate& gate) : gate_(gate) {}

    grpc::CallbackServerContext* NewCallbackServerContext() override {
      return new Exchange(gate_);
    }
    void Release(grpc::CallbackServerContext* context) override {
      delete context;
    }

    // For unknown methods. Without these, gRPC would pass Release a context
    // that did not come from new.
    grpc::GenericCallbackServerContext* NewGenericCallbackServerContext()
        override {
      return new grpc::GenericCallbackServerContext;
    }
    void Release(grpc::GenericCallbackServerContext* context) override {
      delete context;
    }

   private:
    const Gate& gate_;
  };

  // What one signature or key costs beyond its request: its reply, and the
  // bookkeeping here and in gRPC.
  static constexpr size_t kBytesPerItem = size_t{8} * 1024;

  static Exchange& Begin(grpc::CallbackServerContext* context,
                         const Door& door);

  // Finds out who is calling. It comes before anything else is done for a call.
  absl::Status Authenticate();

  const Method& method() const { return door_->access; }
  Pass& pass() { return pass_; }

  // Takes `bytes` more of the lane's budget, for the rest of the call.
  absl::Status Admit(size_t bytes);

  // Counts the call. If `status` is OK, also writes `response` to `wire`.
  grpc::Status End(absl::Status status,
                   const google::protobuf::MessageLite& response,
                   grpc::ByteBuffer& wire);

  Flow flow() const override { return flow_; }
  const Identity& identity() const override { return pass_.identity(); }
  absl::Status StillWaiting() const override;

 private:
  explicit Exchange(const Gate& gate) : pass_(gate) {}

  const Door* door_ = nullptr;
  Pass pass_;
  Flow flow_;
  std::chrono::steady_clock::time_point arrived_;
  absl::InlinedVector<Admission::Ticket, 1> tickets_;
};

// Empties `wire`. Fails with InvalidArgument.
absl::Status Parse(grpc::ByteBuffer& wire, google::protobuf::Message& message);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_EXCHANGE_H_
