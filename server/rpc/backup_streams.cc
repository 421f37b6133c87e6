#include "server/rpc/backup_streams.h"

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "grpcpp/support/slice.h"
#include "pqsign/v1/seal_service.pb.h"
#include "server/custody/custodian.h"
#include "server/custody/seal_state.h"
#include "server/rpc/action.h"
#include "server/rpc/call_record.h"
#include "server/rpc/door.h"
#include "server/rpc/exchange.h"
#include "server/rpc/shape.h"

namespace pqsign {
namespace {

// Held from start to end. Each stream has one message in hand at most.
constexpr size_t kReservedBytes = (size_t{1} << 20) + Exchange::kBytesPerItem;

// Neither request says what it is for: the method alone does.
Action ActionOf(const Exchange& exchange) {
  return ActionOf(exchange.method(), v1::BackupRequest());
}

// Calls `start` once the call is let in and on record, or with why it is not.
void Enter(Exchange& exchange, auto start) {
  absl::Status status = exchange.Authenticate();
  if (status.ok()) status = exchange.pass().Authorize(ActionOf(exchange));
  if (status.ok()) status = exchange.Admit(kReservedBytes);
  if (status.ok()) {
    exchange.RecordStart(v1::BackupRequest(), start);
  } else {
    start(std::move(status));
  }
}

// Records the outcome, and then finishes `stream`.
void Leave(Exchange& exchange, auto& stream, absl::Status status,
           const google::protobuf::Message& response, grpc::ByteBuffer& wire) {
  std::optional<AuditEntry> entry;
  if (exchange.needs_record()) {
    entry = CallEntry(exchange.method(), exchange.identity(),
                      v1::BackupRequest(), &response, &status);
  }
  exchange.Record(std::move(entry), std::move(status), [&](absl::Status last) {
    stream.Finish(exchange.End(std::move(last), response, wire));
  });
}

// Makes a piece and sends it, by turns.
class BackupStream final : public grpc::ServerWriteReactor<grpc::ByteBuffer> {
 public:
  BackupStream(Exchange& exchange, Custodian& custodian)
      : exchange_(exchange),
        custodian_(custodian),
        backup_(custodian.NewBackup()) {}

  void MakeOrEnd(absl::Status status) {
    if (!status.ok() || last_) {
      End(std::move(status));
      return;
    }
    custodian_.NextPiece(exchange_, *backup_,
                         [this](const absl::StatusOr<BackupPiece>& piece) {
                           piece.ok() ? Send(*piece) : End(piece.status());
                         });
  }

  void OnWriteDone(bool sent) override {
    // A backup can outlast its caller's credentials, or the rule that let it
    // in.
    MakeOrEnd(sent ? exchange_.pass().Renew(ActionOf(exchange_))
                   : absl::CancelledError("the call was cancelled"));
  }

  void OnDone() override { delete this; }

 private:
  void Send(const BackupPiece& piece) {
    response_.set_chunk(piece.bytes);
    response_.set_saved(piece.summary.saved);
    response_.set_damaged(piece.summary.damaged);
    response_.set_first_damaged(piece.summary.first_damaged);
    const grpc::Slice bytes(response_.SerializeAsString());
    response_.clear_chunk();
    wire_ = grpc::ByteBuffer(&bytes, 1);
    last_ = piece.last;
    StartWrite(&wire_);
  }

  void End(absl::Status status) {
    wire_.Clear();
    Leave(exchange_, *this, std::move(status), response_, wire_);
  }

  Exchange& exchange_;
  Custodian& custodian_;
  std::shared_ptr<BackupWriter> backup_;
  v1::BackupResponse response_;
  grpc::ByteBuffer wire_;
  bool last_ = false;
};

// Reads a message and hands it over, by turns.
class RestoreStream final : public grpc::ServerReadReactor<grpc::ByteBuffer> {
 public:
  RestoreStream(Exchange& exchange, grpc::ByteBuffer& response,
                Custodian& custodian)
      : exchange_(exchange), response_wire_(response), custodian_(custodian) {}

  void ReadOrFail(absl::Status status) {
    if (status.ok()) {
      StartRead(&part_wire_);
    } else {
      Reply(std::move(status));
    }
  }

  void OnReadDone(bool got_part) override {
    absl::Status status = got_part ? HandOver() : Conclude();
    if (!status.ok()) Reply(std::move(status));
  }

  void OnDone() override { delete this; }

 private:
  absl::Status HandOver() {
    if (part_wire_.Length() > kReservedBytes) {
      return absl::InvalidArgumentError("a chunk is over the limit of 1 MiB");
    }
    ABSL_RETURN_IF_ERROR(
        CheckShape(part_wire_, *v1::RestoreRequest::descriptor()).status());
    ABSL_RETURN_IF_ERROR(Parse(part_wire_, part_));
    const auto next = [this](absl::Status step) {
      ReadOrFail(std::move(step));
    };
    if (restore_ == nullptr && part_.has_header()) {
      const v1::RestoreRequest::Header& header = part_.header();
      restore_ = custodian_.NewRestore();
      custodian_.StartRestore(
          exchange_, *restore_,
          {header.recovery_key(), header.signer(), header.seal_key()}, next);
    } else if (restore_ != nullptr && part_.has_chunk()) {
      custodian_.AddPiece(exchange_, *restore_, part_.chunk(), next);
    } else {
      return absl::InvalidArgumentError(
          "the first message must be a header, and each later one a chunk");
    }
    return absl::OkStatus();
  }

  absl::Status Conclude() {
    if (restore_ == nullptr) {
      return absl::InvalidArgumentError("the stream ended before its header");
    }
    custodian_.FinishRestore(
        exchange_, *restore_,
        [this](const absl::StatusOr<RestoreSummary>& summary) {
          if (summary.ok()) {
            response_.set_restored(summary->restored);
            response_.set_kept(summary->kept);
            response_.set_made_at(summary->made_at);
          }
          Reply(summary.status());
        });
    return absl::OkStatus();
  }

  void Reply(absl::Status status) {
    Leave(exchange_, *this, std::move(status), response_, response_wire_);
  }

  Exchange& exchange_;
  grpc::ByteBuffer& response_wire_;
  Custodian& custodian_;
  std::shared_ptr<Restorer> restore_;
  grpc::ByteBuffer part_wire_;
  v1::RestoreRequest part_;
  v1::RestoreResponse response_;
};

}  // namespace

grpc::ServerWriteReactor<grpc::ByteBuffer>* StartBackup(
    const Door& door, grpc::CallbackServerContext* context,
    Custodian& custodian) {
  Exchange& exchange = Exchange::Begin(context, door);
  auto* stream = new BackupStream(exchange, custodian);
  Enter(exchange, std::bind_front(&BackupStream::MakeOrEnd, stream));
  return stream;
}

grpc::ServerReadReactor<grpc::ByteBuffer>* StartRestore(
    const Door& door, grpc::CallbackServerContext* context,
    grpc::ByteBuffer& response, Custodian& custodian) {
  Exchange& exchange = Exchange::Begin(context, door);
  auto* stream = new RestoreStream(exchange, response, custodian);
  Enter(exchange, std::bind_front(&RestoreStream::ReadOrFail, stream));
  return stream;
}

}  // namespace pqsign
