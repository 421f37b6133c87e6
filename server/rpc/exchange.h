// One call, from its arrival until its reply has left.
//
// The services take their messages as raw bytes. That way a call is admitted or
// refused before it costs a parse, and a stream can tell a malformed message
// from its end.

#ifndef PQSIGN_SERVER_RPC_EXCHANGE_H_
#define PQSIGN_SERVER_RPC_EXCHANGE_H_

#include <chrono>
#include <cstddef>
#include <optional>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "grpcpp/generic/callback_generic_service.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/status.h"
#include "server/access/gate.h"
#include "server/audit/log.h"
#include "server/queue/admission.h"
#include "server/queue/caller.h"
#include "server/rpc/call_record.h"
#include "server/rpc/door.h"

namespace pqsign {

// It is the call's gRPC context, which gRPC frees only when the reply has been
// sent. So a caller who stops reading keeps paying for what waits for it.
class Exchange final : public grpc::CallbackServerContext, public Caller {
 public:
  // Makes every context of a server an Exchange.
  class Allocator final : public grpc::ContextAllocator {
   public:
    Allocator(const Gate& gate, AuditLog& audit) : gate_(gate), audit_(audit) {}

    grpc::CallbackServerContext* NewCallbackServerContext() override {
      return new Exchange(gate_, audit_);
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
    AuditLog& audit_;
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
  AuditLog& audit() { return audit_; }

  // Takes `bytes` more of the lane's budget, for the rest of the call.
  absl::Status Admit(size_t bytes);

  // For a call that has been authorized. Calls `start`, on any thread, with OK
  // once the audit log lets the call go ahead, or else with the log's error.
  template <typename Start>
  void RecordStart(const google::protobuf::Message& request, Start start) {
    const Recording kind = RecordingOf(method());
    const bool needs_log =
        kind == Recording::kUse || kind == Recording::kChange;
    absl::Status health = needs_log ? audit_.Health() : absl::OkStatus();
    needs_record_ = health.ok() && kind != Recording::kNone;
    if (needs_record_ && kind == Recording::kChange) {
      audit_.Append(CallEntry(method(), identity(), request, nullptr, nullptr),
                    std::move(start));
    } else {
      start(std::move(health));
    }
  }

  // Whether it has gone through RecordStart, and so owes Record an entry.
  bool needs_record() const { return needs_record_; }

  // Calls `reply`, on any thread, once `entry` or the record of a denial is on
  // disk. It gets `status`, or the log's error in place of a key's result.
  template <typename Reply>
  void Record(std::optional<AuditEntry> entry, absl::Status status,
              Reply reply) {
    if (!entry && !absl::IsPermissionDenied(status)) {
      reply(std::move(status));
      return;
    }
    const bool is_use = RecordingOf(method()) == Recording::kUse;
    auto done = [status = std::move(status), is_use,
                 reply](const absl::Status& recorded) {
      reply(status.ok() && is_use ? recorded : status);
    };
    if (entry) {
      audit_.Append(*std::move(entry), std::move(done));
    } else {
      audit_.Flush(std::move(done));
    }
  }

  // Counts the call. If `status` is OK, also writes `response` to `wire`.
  grpc::Status End(absl::Status status,
                   const google::protobuf::MessageLite& response,
                   grpc::ByteBuffer& wire);

  Flow flow() const override { return flow_; }
  const Identity& identity() const override { return pass_.identity(); }
  absl::Status StillWaiting() const override;

 private:
  Exchange(const Gate& gate, AuditLog& audit) : pass_(gate), audit_(audit) {}

  const Door* door_ = nullptr;
  Pass pass_;
  AuditLog& audit_;
  bool needs_record_ = false;
  Flow flow_;
  std::chrono::steady_clock::time_point arrived_;
  absl::InlinedVector<Admission::Ticket, 1> tickets_;
};

// Empties `wire`. Fails with InvalidArgument.
absl::Status Parse(grpc::ByteBuffer& wire, google::protobuf::Message& message);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_EXCHANGE_H_
