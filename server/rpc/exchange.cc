#include "server/rpc/exchange.h"

#include <chrono>
#include <cstddef>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "google/protobuf/message.h"
#include "grpcpp/impl/proto_utils.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/status.h"
#include "server/queue/admission.h"
#include "server/rpc/door.h"
#include "server/rpc/peer.h"
#include "server/rpc/shape.h"

namespace pqsign {
namespace {

using Codec = grpc::SerializationTraits<google::protobuf::MessageLite>;

}  // namespace

Exchange& Exchange::Begin(grpc::CallbackServerContext* context,
                          const Door& door) {
  auto& exchange = static_cast<Exchange&>(*context);
  exchange.door_ = &door;
  exchange.arrived_ = std::chrono::steady_clock::now();
  return exchange;
}

absl::Status Exchange::Authenticate() {
  const Peer peer = PeerOf(*this);
  flow_ = {peer.connection, door_->lane};
  return pass_.Enter(method(), peer.credentials);
}

absl::Status Exchange::Admit(size_t bytes) {
  ABSL_ASSIGN_OR_RETURN(Admission::Ticket ticket,
                        door_->admission.Admit(flow_, bytes));
  tickets_.push_back(std::move(ticket));
  return absl::OkStatus();
}

grpc::Status Exchange::End(absl::Status status,
                           const google::protobuf::MessageLite& response,
                           grpc::ByteBuffer& wire) {
  bool owned = false;
  if (status.ok() && !Codec::Serialize(response, &wire, &owned).ok()) {
    status = absl::InternalError("cannot encode the reply");
  }
  door_->requests.Add(status.code());
  door_->duration.Observe(
      std::chrono::duration<double>(std::chrono::steady_clock::now() - arrived_)
          .count());
  return {static_cast<grpc::StatusCode>(status.code()),
          std::string(status.message())};
}

absl::Status Exchange::StillWaiting() const {
  if (std::chrono::system_clock::now() >= deadline()) {
    return absl::DeadlineExceededError("the deadline passed");
  }
  return IsCancelled() ? absl::CancelledError("the call was cancelled")
                       : absl::OkStatus();
}

absl::Status Parse(grpc::ByteBuffer& wire, google::protobuf::Message& message) {
  if (Codec::Deserialize(&wire, &message).ok()) return absl::OkStatus();
  return Malformed(*message.GetDescriptor());
}

}  // namespace pqsign
