// The steps that every unary method takes: authenticate, admit, parse,
// authorize, start, record, reply.

#ifndef PQSIGN_SERVER_RPC_UNARY_CALL_H_
#define PQSIGN_SERVER_RPC_UNARY_CALL_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "google/protobuf/arena.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/server_callback.h"
#include "server/rpc/action.h"
#include "server/rpc/call_record.h"
#include "server/rpc/door.h"
#include "server/rpc/exchange.h"
#include "server/rpc/shape.h"

namespace pqsign {

using Context = grpc::CallbackServerContext;
using Reactor = grpc::ServerUnaryReactor;
using Wire = grpc::ByteBuffer;

// What gRPC hands to a method, and the door that it came through.
struct Arrival {
  const Door& door;
  Context* context;
  const Wire* request;
  Wire* response;
};

// Made with new, and deleted by Finish.
template <typename Request, typename Response>
class UnaryCall {
 public:
  explicit UnaryCall(const Arrival& arrival)
      : exchange_(Exchange::Begin(arrival.context, arrival.door)),
        reactor_(arrival.context->DefaultReactor()),
        // It belongs to this call alone, and parsing frees it early.
        request_wire_(*const_cast<Wire*>(arrival.request)),
        response_wire_(*arrival.response) {}
  virtual ~UnaryCall() = default;

  Reactor* Run() {
    Reactor* reactor = reactor_;  // `this` may not last.
    if (absl::Status status = Enter(); !status.ok()) Finish(std::move(status));
    return reactor;
  }

 protected:
  void Finish(absl::Status status) {
    std::optional<AuditEntry> entry;
    if (exchange_.needs_record()) entry = Describe(status);
    exchange_.Record(std::move(entry), std::move(status),
                     [this](absl::Status last) { Reply(std::move(last)); });
  }

  Exchange& exchange() { return exchange_; }
  Request& request() { return request_; }
  Response& response() { return response_; }

 private:
  // Either fails, or sees to it that Finish is called. It never blocks.
  virtual absl::Status Start() = 0;

  // The call's audit record.
  virtual std::optional<AuditEntry> Describe(const absl::Status& outcome) {
    return CallEntry(exchange_.method(), exchange_.identity(), request_,
                     outcome.ok() ? &response_ : nullptr, &outcome);
  }

  absl::Status Enter() {
    ABSL_RETURN_IF_ERROR(exchange_.Authenticate());
    ABSL_ASSIGN_OR_RETURN(const size_t items,
                          CheckShape(request_wire_, *Request::descriptor()));
    ABSL_RETURN_IF_ERROR(
        exchange_.Admit(request_wire_.Length() +
                        std::max<size_t>(items, 1) * Exchange::kBytesPerItem));
    ABSL_RETURN_IF_ERROR(Parse(request_wire_, request_));
    ABSL_RETURN_IF_ERROR(
        exchange_.pass().Authorize(ActionOf(exchange_.method(), request_)));
    exchange_.RecordStart(request_, [this](absl::Status status) {
      if (status.ok()) status = Start();
      if (!status.ok()) Finish(std::move(status));
    });
    return absl::OkStatus();
  }

  void Reply(absl::Status status) {
    Reactor* reactor = reactor_;
    grpc::Status outcome =
        exchange_.End(std::move(status), response_, response_wire_);
    delete this;
    reactor->Finish(std::move(outcome));
  }

  Exchange& exchange_;
  Reactor* reactor_;
  Wire& request_wire_;
  Wire& response_wire_;

  // The first block is enough for the messages of one signature.
  alignas(std::max_align_t) std::array<char, 1024> first_block_;
  google::protobuf::Arena arena_{first_block_.data(), first_block_.size()};
  Request& request_ = *google::protobuf::Arena::Create<Request>(&arena_);
  Response& response_ = *google::protobuf::Arena::Create<Response>(&arena_);
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_UNARY_CALL_H_
