#include "client/load/caller.h"

#include <google/protobuf/arena.h>
#include <grpc/event_engine/event_engine.h>
#include <grpcpp/client_context.h>
#include <grpcpp/support/channel_arguments.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "client/channel.h"
#include "client/load/workload.h"
#include "client/retry_policy.h"
#include "pqsign/v1/key_service.grpc.pb.h"
#include "pqsign/v1/signing_service.grpc.pb.h"

namespace pqsign::load {
namespace {

template <typename Request>
concept Batch = requires(Request request) { request.requests(); };

template <typename Stub, typename Request, typename Response>
using Method = void (Stub::*)(grpc::ClientContext*, const Request*, Response*,
                              std::function<void(grpc::Status)>);

// With one daemon, a retry would only hide an error, and readiness for one
// costs every call.
grpc::ChannelArguments BareArguments() {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  arguments.SetInt(GRPC_ARG_MINIMAL_STACK, 1);
  return arguments;
}

class GrpcCaller final : public Caller {
 public:
  GrpcCaller(Settings settings, Workload workload, bool balances)
      : settings_(std::move(settings)),
        workload_(std::move(workload)),
        balances_(balances) {}

  absl::Status AddConnection(const Dialer& dialer) {
    const auto channel = dialer.Open(
        balances_ ? BalancingArguments(OnOverload::kFail) : BareArguments());
    if (!channel->WaitForConnected(settings_.daemon.Deadline())) {
      return absl::UnavailableError(absl::StrCat(
          "the daemon did not accept connection ", connections_.size() + 1));
    }
    connections_.push_back({v1::KeyService::NewStub(channel),
                            v1::SigningService::NewStub(channel)});
    return absl::OkStatus();
  }

  void Send(Done done) override {
    using Keys = v1::KeyService::StubInterface::async_interface;
    using Signing = v1::SigningService::StubInterface::async_interface;
    const uint64_t call = next_call_++;
    const Connection& connection = connections_[call % connections_.size()];
    Keys& keys = *connection.keys->async();
    Signing& signing = *connection.signing->async();
    const Operation operation = workload_.OperationOf(call);
    const bool batched = settings_.batch > 0;
    if (operation == kKeyGen) {
      Start(operation, keys, &Keys::KeyGen, std::move(done));
    } else if (operation == kSign && batched) {
      Start(operation, signing, &Signing::BatchSign, std::move(done));
    } else if (operation == kSign) {
      Start(operation, signing, &Signing::Sign, std::move(done));
    } else if (batched) {
      Start(operation, signing, &Signing::BatchVerify, std::move(done));
    } else {
      Start(operation, signing, &Signing::Verify, std::move(done));
    }
  }

 private:
  struct Connection {
    std::unique_ptr<v1::KeyService::Stub> keys;
    std::unique_ptr<v1::SigningService::Stub> signing;
  };

  // What stays the same when a call is sent again.
  struct Errand {
    Operation operation;
    uint64_t first_item;
    std::chrono::system_clock::time_point deadline;
    Done done;
    bool resent = false;
  };

  template <typename Stub, typename Request, typename Response>
  void Start(Operation operation, Stub& stub,
             Method<Stub, Request, Response> method, Done done) {
    const int items = Batch<Request> ? settings_.batch : 1;
    Attempt(stub, method,
            {operation, next_item_[operation].fetch_add(items),
             settings_.daemon.Deadline(), std::move(done)});
  }

  template <typename Stub, typename Request, typename Response>
  void Attempt(Stub& stub, Method<Stub, Request, Response> method,
               Errand errand) {
    struct Call {
      grpc::ClientContext context;
      google::protobuf::Arena arena;
      Request& request = *google::protobuf::Arena::Create<Request>(&arena);
      Response& response = *google::protobuf::Arena::Create<Response>(&arena);
    };
    const auto call = std::make_shared<Call>();
    call->context.set_deadline(errand.deadline);
    Fill(errand.first_item, call->request);
    (stub.*method)(
        &call->context, &call->request, &call->response,
        [this, &stub, method, call,
         errand = std::move(errand)](const grpc::Status& status) {
          // gRPC repeats no call whose reply had begun.
          if (balances_ && errand.operation != kKeyGen && !errand.resent &&
              IsReplicaFailure(FromGrpc(status).code())) {
            Resend(stub, method, errand);
            return;
          }
          Reply reply = {errand.operation, Clock::now(), {}};
          reply.counts.calls = 1;
          if (!status.ok()) {
            reply.counts.call_errors.Add(FromGrpc(status).code(),
                                         status.error_message());
          } else if constexpr (Batch<Request>) {
            JudgeBatch(errand.first_item, call->response, reply.counts);
          } else {
            workload_.Judge(errand.first_item, call->response, reply.counts);
          }
          errand.done(reply);
        });
  }

  template <typename Stub, typename Request, typename Response>
  void Resend(Stub& stub, Method<Stub, Request, Response> method,
              Errand errand) {
    errand.resent = true;
    timers_->RunAfter(PauseBefore(0),
                      [this, &stub, method, errand = std::move(errand)] {
                        Attempt(stub, method, errand);
                      });
  }

  template <typename Request>
  void Fill(uint64_t first_item, Request& request) const {
    if constexpr (Batch<Request>) {
      for (int i = 0; i < settings_.batch; ++i) {
        workload_.Fill(first_item + i, *request.add_requests());
      }
    } else {
      workload_.Fill(first_item, request);
    }
  }

  template <typename Response>
  void JudgeBatch(uint64_t item, const Response& batch, Counts& counts) const {
    if (batch.results_size() != settings_.batch) {
      counts.checked = counts.wrong = settings_.batch;
      return;
    }
    for (const auto& result : batch.results()) {
      if (result.has_response()) {
        workload_.Judge(item, result.response(), counts);
      } else {
        counts.item_errors.Add(
            static_cast<absl::StatusCode>(result.error().code()),
            result.error().message());
      }
      ++item;
    }
  }

  const Settings settings_;
  const Workload workload_;
  const bool balances_;
  const std::shared_ptr<grpc_event_engine::experimental::EventEngine> timers_ =
      grpc_event_engine::experimental::GetDefaultEventEngine();
  std::vector<Connection> connections_;
  std::atomic<uint64_t> next_call_ = 0;
  PerOperation<std::atomic<uint64_t>> next_item_ = {};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Caller>> Caller::Create(
    const Settings& settings) {
  ABSL_ASSIGN_OR_RETURN(Workload workload, Workload::Prepare(settings));
  ABSL_ASSIGN_OR_RETURN(const Dialer dialer, Dialer::Create(settings.daemon));
  auto caller = std::make_unique<GrpcCaller>(
      settings, std::move(workload),
      /*balances=*/!dialer.address().Replicas().empty());
  for (int i = 0; i < settings.connections; ++i) {
    ABSL_RETURN_IF_ERROR(caller->AddConnection(dialer));
  }
  return caller;
}

}  // namespace pqsign::load
