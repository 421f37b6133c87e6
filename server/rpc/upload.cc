#include "server/rpc/upload.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "core/bytes.h"
#include "core/message.h"
#include "core/message_hasher.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/server_callback.h"
#include "pqsign/v1/signing_service.pb.h"
#include "server/keys/key_info.h"
#include "server/queue/admission.h"
#include "server/rpc/action.h"
#include "server/rpc/call_record.h"
#include "server/rpc/convert.h"
#include "server/rpc/door.h"
#include "server/rpc/exchange.h"
#include "server/rpc/shape.h"
#include "server/signing/engine.h"
#include "server/signing/task.h"

namespace pqsign {
namespace {

// Held from start to end, so an upload whose messages fit in this is never
// refused halfway. A larger message must find room of its own.
constexpr size_t kReservedBytes = (size_t{1} << 20) + Exchange::kBytesPerItem;

// Reads and hashes by turns, so it holds one chunk at most and needs no lock.
class Upload final : public grpc::ServerReadReactor<grpc::ByteBuffer>,
                     private Task {
 public:
  Upload(Exchange& exchange, Admission& admission, grpc::ByteBuffer& response,
         Engine& engine)
      : Task(exchange),
        exchange_(exchange),
        admission_(admission),
        response_wire_(response),
        engine_(engine) {}

  void ReadOrFail(absl::Status status) {
    if (status.ok()) {
      StartRead(&part_wire_);
    } else {
      Reply(std::move(status));
    }
  }

  void OnReadDone(bool got_part) override {
    operation_.status = got_part ? PrepareHash() : PrepareSign();
    engine_.Submit(*this, {&operation_, 1});
  }

  void OnDone() override { delete this; }

 private:
  absl::Status PrepareHash() {
    if (const size_t size = part_wire_.Length(); size > kReservedBytes) {
      ABSL_ASSIGN_OR_RETURN(Admission::Ticket ticket,
                            admission_.Admit(exchange_.flow(), size));
      large_part_.emplace(std::move(ticket));
    }
    ABSL_RETURN_IF_ERROR(
        CheckShape(part_wire_, *v1::SignChunkedRequest::descriptor()).status());
    ABSL_RETURN_IF_ERROR(Parse(part_wire_, part_));
    if (!hasher_) return PrepareHeader();
    ABSL_RETURN_IF_ERROR(StillAllowed());
    if (!part_.has_chunk() && !part_.has_size()) {
      return absl::InvalidArgumentError(
          "every message after the header must be a chunk, or the size");
    }
    if (part_.has_size()) stated_size_ = part_.size();
    size_ += part_.chunk().size();
    operation_.step =
        HashStep{.hasher = &hasher_, .piece = AsBytes(part_.chunk())};
    operation_.bytes_to_hash = part_.chunk().size();
    return CheckMessageSize("chunk", part_.chunk().size());
  }

  // The engine sets the operation's version, which pins it for the later steps.
  absl::Status PrepareHeader() {
    if (!part_.has_header()) {
      return absl::InvalidArgumentError("the first message must be a header");
    }
    const v1::SignChunkedRequest::Header& header = part_.header();
    ABSL_RETURN_IF_ERROR(
        exchange_.pass().Authorize(ActionOf(exchange_.method(), header)));
    ABSL_RETURN_IF_ERROR(CheckKeyName(header.key()));
    key_name_ = header.key();
    size_is_promised_ = header.ends_with_size();
    operation_.key_name = key_name_;
    operation_.version = header.version();
    operation_.deterministic = header.deterministic();
    operation_.step =
        HashStep{.hasher = &hasher_, .context = AsBytes(header.context())};
    return absl::OkStatus();
  }

  absl::Status PrepareSign() {
    // A broken stream also ends the reads, and its prefix must not be signed.
    ABSL_RETURN_IF_ERROR(exchange_.StillWaiting());
    if (!hasher_) {
      return absl::InvalidArgumentError("the stream ended before its header");
    }
    if (stated_size_ ? *stated_size_ != size_ : size_is_promised_) {
      return absl::UnavailableError(
          "a part of the upload was lost on the way, so nothing was signed");
    }
    ABSL_RETURN_IF_ERROR(StillAllowed());
    ABSL_RETURN_IF_ERROR(exchange_.audit().Health());
    const Message message = hasher_->Finish();
    operation_.step =
        SignStep{.message = message,
                 .signature = response_.mutable_response()->mutable_signature(),
                 .was_uploaded = true};
    operation_.bytes_to_hash = 0;
    return absl::OkStatus();
  }

  // An upload can outlast its caller's credentials, or the rule that let it in.
  absl::Status StillAllowed() {
    return exchange_.pass().Renew({exchange_.method().permission, key_name_});
  }

  void Done() override {
    part_.Clear();
    large_part_.reset();
    if (operation_.status.ok() &&
        std::holds_alternative<SignStep>(operation_.step)) {
      Encode(operation_, *response_.mutable_response());
      Reply(absl::OkStatus());
    } else {
      ReadOrFail(operation_.status);
    }
  }

  void Reply(absl::Status status) {
    std::optional<AuditEntry> entry;
    if (!key_name_.empty()) {
      entry = OperationsEntry(exchange_.method(), exchange_.identity(),
                              {&operation_, 1});
    }
    exchange_.Record(
        std::move(entry), std::move(status), [this](absl::Status last) {
          Finish(exchange_.End(std::move(last), response_, response_wire_));
        });
  }

  Exchange& exchange_;
  Admission& admission_;
  grpc::ByteBuffer& response_wire_;
  Engine& engine_;

  grpc::ByteBuffer part_wire_;
  v1::SignChunkedRequest part_;
  std::optional<Admission::Ticket> large_part_;

  uint64_t size_ = 0;  // Of the chunks so far.
  std::optional<uint64_t> stated_size_;
  bool size_is_promised_ = false;

  std::string key_name_;
  std::optional<MessageHasher> hasher_;
  Operation operation_;
  v1::SignChunkedResponse response_;
};

// The header may never come, so only a caller who may sign something can hold
// a reservation meanwhile.
absl::Status Enter(Exchange& exchange) {
  ABSL_RETURN_IF_ERROR(exchange.Authenticate());
  ABSL_RETURN_IF_ERROR(
      exchange.pass().Authorize({.permission = exchange.method().permission,
                                 .key = std::nullopt,
                                 .counts = false}));
  return exchange.Admit(kReservedBytes);
}

}  // namespace

grpc::ServerReadReactor<grpc::ByteBuffer>* StartUpload(
    const Door& door, grpc::CallbackServerContext* context,
    grpc::ByteBuffer& response, Engine& engine) {
  Exchange& exchange = Exchange::Begin(context, door);
  auto* upload = new Upload(exchange, door.admission, response, engine);
  upload->ReadOrFail(Enter(exchange));
  return upload;
}

}  // namespace pqsign
