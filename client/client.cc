#include "client/client.h"

#include <grpcpp/client_context.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/address.h"
#include "client/channel.h"
#include "client/replay.h"
#include "client/retry_policy.h"
#include "client/routes.h"
#include "common/bearer.h"
#include "common/key_settings.h"
#include "common/limits.h"
#include "core/algorithm.h"
#include "formats/wrapped_key.h"

namespace pqsign {
namespace {

namespace health = grpc::health::v1;

using Deadline = std::chrono::system_clock::time_point;

template <typename Stub, typename Request, typename Response>
using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&,
                                      Response*);

constexpr size_t kChunkSize = size_t{256} << 10;
constexpr std::chrono::milliseconds kIssuerPause(250);

// Moves requests from the front of `rest` into a batch: at least one, and then
// as many as fit.
template <typename Batch, typename Request>
Batch TakeBatch(std::span<const Request>& rest) {
  Batch batch;
  size_t bytes = 0;
  while (!rest.empty() && batch.requests_size() < kMaxBatchSize) {
    bytes += rest.front().ByteSizeLong();
    if (bytes > kMaxMessageSize && batch.requests_size() > 0) break;
    *batch.add_requests() = rest.front();
    rest = rest.subspan(1);
  }
  return batch;
}

// gRPC wraps it in layers, each of which ends in "error: ".
std::string RootCause(std::string_view message) {
  const std::vector<std::string> layers = absl::StrSplit(message, "error: ");
  return layers.back();
}

absl::Status FromItemError(const v1::Error& error) {
  const auto code = static_cast<absl::StatusCode>(error.code());
  return {code == absl::StatusCode::kOk ? absl::StatusCode::kUnknown : code,
          error.message()};
}

}  // namespace

struct Client::Connection {
  Connection(ConnectionOptions chosen, Dialer made)
      : options(std::move(chosen)), dialer(std::move(made)), routes(dialer) {}

  const std::string& address() const { return dialer.address().text; }

  // gRPC's own words for a failed connection do not say what to do about it.
  absl::Status Explain(const Route& route, const grpc::Status& status) const {
    // On a live connection, this code is the daemon's, and has its own cause.
    if (status.error_code() == grpc::StatusCode::UNAVAILABLE && !route.IsUp()) {
      return absl::UnavailableError(absl::StrCat(
          "cannot reach the daemon at ", address(),
          ": is pqsignd running there",
          dialer.address().kind == Address::Kind::kUnixSocket
              ? ""
              : ", and do both sides trust each other's certificates",
          "? (", RootCause(status.error_message()), ")"));
    }
    if (status.error_code() == grpc::StatusCode::DEADLINE_EXCEEDED) {
      return absl::DeadlineExceededError(
          absl::StrCat("no answer from the daemon at ", address(), " within ",
                       options.timeout.count(), " s"));
    }
    return FromGrpc(status);
  }

  // Runs `attempt` on the best route. After a replica's failure it runs again,
  // while `may_resend(count so far)`: on a ready replica or, if the last has
  // just gone, to learn why.
  auto FailOver(Deadline deadline, auto attempt, auto may_resend) const {
    for (int resends = 0;; ++resends) {
      const Route& route = routes.Choose(deadline);
      auto result = attempt(route);
      if (!IsReplicaFailure(result.status().code()) || !may_resend(resends) ||
          !(routes.IsBalanced(route) || routes.HasReadyReplica())) {
        return result;
      }
      std::this_thread::sleep_for(PauseBefore(resends));
    }
  }

  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> CallOn(const Route& route, Deadline deadline,
                                  Method<Stub, Request, Response> method,
                                  const Request& request) const {
    absl::Status awaiting;
    while (true) {
      grpc::ClientContext context;
      context.set_deadline(deadline);
      Response response;
      const grpc::Status status =
          (route.StubOf<Stub>().*method)(&context, request, &response);
      if (status.ok()) return response;
      if (status.error_code() == grpc::StatusCode::DEADLINE_EXCEEDED &&
          !awaiting.ok()) {
        return awaiting;
      }
      // That refusal comes before any work, so even KeyGen may be repeated.
      if (!status.error_message().starts_with(kAwaitingIssuer)) {
        return Explain(route, status);
      }
      awaiting = FromGrpc(status);
      std::this_thread::sleep_for(kIssuerPause);
    }
  }

  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(Method<Stub, Request, Response> method,
                                const Request& request,
                                Deadline deadline) const {
    const auto attempt = [&](const Route& route) {
      return CallOn(route, deadline, method, request);
    };
    static const bool is_safe = IsSafeToRepeat(Request::descriptor()->name());
    if (is_safe) {
      return FailOver(deadline, attempt,
                      [](int resends) { return resends == 0; });
    }
    const Route& route = routes.Choose(deadline);
    absl::StatusOr<Response> response = attempt(route);
    if (routes.IsBalanced(route) &&
        IsReplicaFailure(response.status().code())) {
      ABSL_RETURN_IF_ERROR(response.status())
          << "the call may have taken effect, so no other replica was tried";
    }
    return response;
  }

  auto Call(auto method, const auto& request) const {
    return Call(method, request, options.Deadline());
  }

  // Fails unless `service` is SERVING, with what `otherwise` then says.
  absl::Status Check(const Route& route, Deadline deadline,
                     std::string_view service,
                     absl::FunctionRef<std::string_view()> otherwise) const {
    health::HealthCheckRequest request;
    request.set_service(service);
    ABSL_ASSIGN_OR_RETURN(const auto response,
                          CallOn(route, deadline, &HealthStub::Check, request));
    if (response.status() == health::HealthCheckResponse::SERVING) {
      return absl::OkStatus();
    }
    return absl::UnavailableError(
        absl::StrCat("the daemon at ", address(), " is ", otherwise()));
  }

  template <typename Request, typename Response>
  absl::StatusOr<Response> CallOnKey(Method<KeyStub, Request, Response> method,
                                     std::string_view name,
                                     uint32_t version) const {
    Request request;
    request.set_name(name);
    request.set_version(version);
    return Call(method, request);
  }

  Versions Change(auto method, std::string_view name, uint32_t version) const {
    ABSL_ASSIGN_OR_RETURN(const auto response,
                          CallOnKey(method, name, version));
    return std::vector(response.versions().begin(), response.versions().end());
  }

  absl::Status VisitPages(auto method, auto request, KeyVisitor visit) const {
    request.set_page_size(kMaxPageSize);
    std::string first_problem;
    size_t unusable = 0;
    do {
      ABSL_ASSIGN_OR_RETURN(const auto page, Call(method, request));
      std::ranges::for_each(page.keys(), visit);
      for (const v1::UnusableKey& key : page.unusable_keys()) {
        if (unusable++ == 0) first_problem = key.reason();
      }
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    if (unusable == 0) return absl::OkStatus();
    return absl::DataLossError(
        absl::StrCat(first_problem, " (unusable keys in all: ", unusable, ")"));
  }

  // A batch whose every item has an answer, good or bad.
  template <typename Batch, typename Reply>
  absl::StatusOr<Reply> CallBatch(Method<SigningStub, Batch, Reply> method,
                                  const Batch& batch, Deadline deadline) const {
    absl::StatusOr<Reply> reply = Call(method, batch, deadline);
    if (!reply.ok() || reply->results_size() == batch.requests_size()) {
      return reply;
    }
    return absl::InternalError("the daemon answered part of a batch");
  }

  // A replica that stops serving fails the items that it has not yet done.
  template <typename Batch, typename Reply>
  void ResendItems(Method<SigningStub, Batch, Reply> method, const Batch& batch,
                   Deadline deadline, Reply& reply) const {
    for (int resend = 0; resend < kMaxResends; ++resend) {
      Batch failed;
      std::vector<int> places;
      for (int i = 0; i < batch.requests_size(); ++i) {
        if (!IsReplicaFailure(reply.results(i))) continue;
        *failed.add_requests() = batch.requests(i);
        places.push_back(i);
      }
      if (places.empty() || !routes.HasReadyReplica()) return;
      std::this_thread::sleep_for(PauseBefore(resend));
      const absl::StatusOr<Reply> again = CallBatch(method, failed, deadline);
      if (!again.ok()) return;
      for (int i = 0; i < failed.requests_size(); ++i) {
        *reply.mutable_results(places[i]) = again->results(i);
      }
    }
  }

  template <typename Response, typename Request, typename Batch, typename Reply>
  Results<Response> CallInBatches(Method<SigningStub, Batch, Reply> method,
                                  std::span<const Request> requests) const {
    Results<Response> results;
    for (std::span<const Request> rest = requests; !rest.empty();) {
      const Batch batch = TakeBatch<Batch>(rest);
      const Deadline deadline = options.Deadline();
      absl::StatusOr<Reply> reply = CallBatch(method, batch, deadline);
      if (!reply.ok()) {
        results.resize(requests.size(), reply.status());
        break;
      }
      ResendItems(method, batch, deadline, *reply);
      for (auto& result : *reply->mutable_results()) {
        if (result.has_response()) {
          results.emplace_back(std::move(*result.mutable_response()));
        } else {
          results.emplace_back(FromItemError(result.error()));
        }
      }
    }
    return results;
  }

  template <typename Request, typename Response>
  absl::StatusOr<v1::SealStatus> CallSeal(
      Method<SealStub, Request, Response> method,
      const Request& request) const {
    ABSL_ASSIGN_OR_RETURN(
        const Response response,
        CallOn(routes.direct(), options.Deadline(), method, request));
    return response.status();
  }

  // Sends `header`, and then what `source` gives, in chunks.
  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Upload(
      const Route& route, Deadline deadline,
      std::unique_ptr<grpc::ClientWriter<Request>> (Stub::*method)(
          grpc::ClientContext*, Response*),
      const typename Request::Header& header,
      absl::FunctionRef<absl::Status(Sink)> source) const {
    grpc::ClientContext context;
    context.set_deadline(deadline);
    Response response;
    const auto stream = (route.StubOf<Stub>().*method)(&context, &response);

    Request part;
    *part.mutable_header() = header;
    bool open = stream->Write(part);
    absl::Status sent = source([&](ByteView piece) {
      while (open && !piece.empty()) {
        const size_t size = std::min(piece.size(), kChunkSize);
        part.set_chunk(AsText(piece.first(size)));
        piece = piece.subspan(size);
        open = stream->Write(part);
      }
      return open ? absl::OkStatus()
                  : absl::AbortedError("the upload has ended");
    });

    if (open && !sent.ok()) {
      // Closing the stream would pass off part of the input as the whole.
      context.TryCancel();
      stream->Finish();
      return sent;
    }
    stream->WritesDone();
    ABSL_RETURN_IF_ERROR(Explain(route, stream->Finish()));
    return response;
  }

  ConnectionOptions options;
  Dialer dialer;
  Routes routes;
};

Client::Client(std::shared_ptr<const Connection> connection)
    : connection_(std::move(connection)) {}

absl::StatusOr<Client> Client::Create(const ConnectionOptions& options) {
  ABSL_ASSIGN_OR_RETURN(Dialer dialer, Dialer::Create(options));
  return Client(std::make_shared<Connection>(options, std::move(dialer)));
}

std::vector<Client> Client::Replicas() const {
  const Dialer& dialer = connection_->dialer;
  std::vector<Client> replicas;
  for (Address& replica : dialer.address().Replicas()) {
    replicas.push_back(Client(std::make_shared<Connection>(
        connection_->options, dialer.For(std::move(replica)))));
  }
  if (replicas.empty()) replicas.push_back(*this);
  return replicas;
}

const std::string& Client::address() const { return connection_->address(); }

absl::Status Client::CheckHealth() const {
  const Deadline deadline = connection_->options.Deadline();
  return connection_->Check(
      connection_->routes.Choose(deadline), deadline, "", [this] {
        return GetSeal().value_or(v1::SealStatus()).sealed()
                   ? "not serving: it is sealed"
                   : "not serving";
      });
}

absl::Status Client::CheckLiveness() const {
  return connection_->Check(
      connection_->routes.direct(), connection_->options.Deadline(),
      v1::SealService::service_full_name(), [] { return "stopping"; });
}

absl::StatusOr<v1::ListAlgorithmsResponse> Client::ListAlgorithms() const {
  return connection_->Call(&KeyStub::ListAlgorithms,
                           v1::ListAlgorithmsRequest());
}

absl::StatusOr<v1::Key> Client::KeyGen(const v1::KeyGenRequest& request) const {
  ABSL_ASSIGN_OR_RETURN(const auto response,
                        connection_->Call(&KeyStub::KeyGen, request));
  return response.key();
}

absl::StatusOr<v1::Key> Client::ImportKey(v1::ImportKeyRequest request,
                                          ByteView seed,
                                          ByteView long_form) const {
  ABSL_ASSIGN_OR_RETURN(const Algorithm* algorithm,
                        FindAlgorithm(request.algorithm()));
  ABSL_ASSIGN_OR_RETURN(
      const auto wrapping,
      connection_->Call(&KeyStub::GetWrappingKey, v1::GetWrappingKeyRequest()));
  const bool is_long_form = seed.empty();
  ABSL_ASSIGN_OR_RETURN(*(is_long_form ? request.mutable_wrapped_private_key()
                                       : request.mutable_wrapped_seed()),
                        WrapKey(wrapping.public_key(),
                                {request.name(), *algorithm,
                                 KeySettings::Of(request), is_long_form},
                                is_long_form ? long_form : seed));
  ABSL_ASSIGN_OR_RETURN(const auto response,
                        connection_->Call(&KeyStub::ImportKey, request));
  return response.key();
}

absl::StatusOr<v1::Key> Client::GetKey(std::string_view name,
                                       uint32_t version) const {
  ABSL_ASSIGN_OR_RETURN(const auto response, GetKeyToSignWith(name, version));
  return response.key();
}

absl::StatusOr<v1::GetKeyResponse> Client::GetKeyToSignWith(
    std::string_view name, uint32_t version) const {
  return connection_->CallOnKey(&KeyStub::GetKey, name, version);
}

absl::Status Client::ListKeys(KeyVisitor visit, bool omit_public_keys) const {
  v1::ListKeysRequest request;
  request.set_omit_public_keys(omit_public_keys);
  return connection_->VisitPages(&KeyStub::ListKeys, request, visit);
}

absl::Status Client::ListKeyVersions(std::string_view name,
                                     KeyVisitor visit) const {
  v1::ListKeyVersionsRequest request;
  request.set_name(name);
  return connection_->VisitPages(&KeyStub::ListKeyVersions, request, visit);
}

absl::StatusOr<v1::Key> Client::RotateKey(std::string_view name,
                                          uint32_t expected) const {
  ABSL_ASSIGN_OR_RETURN(
      const auto response,
      connection_->CallOnKey(&KeyStub::RotateKey, name, expected));
  return response.key();
}

Client::Versions Client::DisableKey(std::string_view name,
                                    uint32_t version) const {
  return connection_->Change(&KeyStub::DisableKey, name, version);
}

Client::Versions Client::EnableKey(std::string_view name,
                                   uint32_t version) const {
  return connection_->Change(&KeyStub::EnableKey, name, version);
}

Client::Versions Client::DestroyKey(std::string_view name,
                                    uint32_t version) const {
  return connection_->Change(&KeyStub::DestroyKey, name, version);
}

Client::Versions Client::CancelDestruction(std::string_view name,
                                           uint32_t version) const {
  return connection_->Change(&KeyStub::CancelDestruction, name, version);
}

absl::StatusOr<v1::SignResponse> Client::Sign(
    const v1::SignRequest& request) const {
  return connection_->Call(&SigningStub::Sign, request);
}

absl::StatusOr<v1::VerifyResponse> Client::Verify(
    const v1::VerifyRequest& request) const {
  return connection_->Call(&SigningStub::Verify, request);
}

Client::Results<v1::SignResponse> Client::SignAll(
    std::span<const v1::SignRequest> requests) const {
  if (requests.size() == 1) return {Sign(requests.front())};
  return connection_->CallInBatches<v1::SignResponse>(&SigningStub::BatchSign,
                                                      requests);
}

Client::Results<v1::VerifyResponse> Client::VerifyAll(
    std::span<const v1::VerifyRequest> requests) const {
  if (requests.size() == 1) return {Verify(requests.front())};
  return connection_->CallInBatches<v1::VerifyResponse>(
      &SigningStub::BatchVerify, requests);
}

absl::StatusOr<v1::SignResponse> Client::SignChunked(
    const v1::SignChunkedRequest::Header& header,
    absl::FunctionRef<absl::Status(Sink)> source, Reading reading) const {
  const Deadline deadline = connection_->options.Deadline();
  Replay replay;
  const auto attempt = [&](const Route& route) {
    const bool records =
        reading == Reading::kOnce && connection_->routes.IsBalanced(route);
    return connection_->Upload(
        route, deadline, &SigningStub::SignChunked, header, [&](Sink sink) {
          if (replay.is_whole()) return sink(replay.kept());
          return records ? replay.Record(source, sink) : source(sink);
        });
  };
  const auto may_resend = [&](int resends) {
    return resends < kMaxResends &&
           (reading == Reading::kRepeatable || replay.is_whole());
  };
  ABSL_ASSIGN_OR_RETURN(const auto response,
                        connection_->FailOver(deadline, attempt, may_resend));
  return response.response();
}

absl::StatusOr<v1::SealStatus> Client::GetSeal() const {
  return connection_->CallSeal(&SealStub::GetSeal, {});
}

absl::StatusOr<v1::SealStatus> Client::Seal() const {
  return connection_->CallSeal(&SealStub::Seal, {});
}

absl::StatusOr<v1::SealStatus> Client::Unseal(
    const v1::UnsealRequest& request) const {
  return connection_->CallSeal(&SealStub::Unseal, request);
}

absl::StatusOr<v1::SealStatus> Client::ChangeSeal(
    const v1::ChangeSealRequest& request) const {
  return connection_->CallSeal(&SealStub::ChangeSeal, request);
}

absl::StatusOr<v1::SealStatus> Client::SetRecoveryKey(
    const v1::SetRecoveryKeyRequest& request) const {
  return connection_->CallSeal(&SealStub::SetRecoveryKey, request);
}

absl::StatusOr<v1::BackupResponse> Client::Backup(Sink sink) const {
  grpc::ClientContext context;
  context.set_deadline(connection_->options.Deadline());
  const Route& route = connection_->routes.Choose(context.deadline());
  const auto stream = route.StubOf<SealStub>().Backup(&context, {});
  v1::BackupResponse last;
  for (v1::BackupResponse next; stream->Read(&next); last.Swap(&next)) {
    if (absl::Status status = sink(AsBytes(next.chunk())); !status.ok()) {
      context.TryCancel();
      stream->Finish();
      return status;
    }
  }
  ABSL_RETURN_IF_ERROR(connection_->Explain(route, stream->Finish()));
  return last;
}

absl::StatusOr<v1::RestoreResponse> Client::Restore(
    const v1::RestoreRequest::Header& header,
    absl::FunctionRef<absl::Status(Sink)> source) const {
  return connection_->Upload(connection_->routes.direct(),
                             connection_->options.Deadline(),
                             &SealStub::Restore, header, source);
}

absl::StatusOr<v1::EncapsulateResponse> Client::Encapsulate(
    const v1::EncapsulateRequest& request) const {
  return connection_->Call(&KemStub::Encapsulate, request);
}

absl::StatusOr<v1::DecapsulateResponse> Client::Decapsulate(
    const v1::DecapsulateRequest& request) const {
  return connection_->Call(&KemStub::Decapsulate, request);
}

absl::StatusOr<VerifyingKey> ToVerifyingKey(const v1::Key& key) {
  ABSL_ASSIGN_OR_RETURN(const Algorithm* algorithm,
                        FindAlgorithm(key.algorithm()));
  return VerifyingKey::Parse(*algorithm, AsBytes(key.public_key()));
}

}  // namespace pqsign
