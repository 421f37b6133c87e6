#include "client/client.h"

#include <grpcpp/client_context.h>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "client/address.h"
#include "client/channel.h"
#include "client/connection.h"
#include "client/replay.h"
#include "client/retry_policy.h"
#include "client/routes.h"
#include "common/key_settings.h"
#include "common/limits.h"
#include "core/algorithm.h"
#include "formats/wrapped_key.h"

namespace pqsign {
namespace {

namespace health = grpc::health::v1;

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

absl::Status FromItemError(const v1::Error& error) {
  const auto code = static_cast<absl::StatusCode>(error.code());
  return {code == absl::StatusCode::kOk ? absl::StatusCode::kUnknown : code,
          error.message()};
}

// Fails unless `service` is SERVING, with what `otherwise` then says.
absl::Status Check(const Connection& connection, const Route& route,
                   Connection::Deadline deadline, std::string_view service,
                   absl::FunctionRef<std::string_view()> otherwise) {
  health::HealthCheckRequest request;
  request.set_service(service);
  ABSL_ASSIGN_OR_RETURN(
      const auto response,
      connection.CallOn(route, deadline, &HealthStub::Check, request));
  if (response.status() == health::HealthCheckResponse::SERVING) {
    return absl::OkStatus();
  }
  return absl::UnavailableError(absl::StrCat(
      "the daemon at ", connection.address(), " is ", otherwise()));
}

template <typename Request, typename Response>
absl::StatusOr<Response> CallOnKey(
    const Connection& connection,
    Connection::Method<KeyStub, Request, Response> method,
    std::string_view name, uint32_t version) {
  Request request;
  request.set_name(name);
  request.set_version(version);
  return connection.Call(method, request);
}

Client::Versions Change(const Connection& connection, auto method,
                        std::string_view name, uint32_t version) {
  ABSL_ASSIGN_OR_RETURN(const auto response,
                        CallOnKey(connection, method, name, version));
  return std::vector(response.versions().begin(), response.versions().end());
}

absl::Status VisitPages(const Connection& connection, auto method, auto request,
                        Client::KeyVisitor visit) {
  request.set_page_size(kMaxPageSize);
  std::string first_problem;
  size_t unusable = 0;
  do {
    ABSL_ASSIGN_OR_RETURN(const auto page, connection.Call(method, request));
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

template <typename Response, typename Request, typename Batch, typename Reply>
Client::Results<Response> CallInBatches(
    const Connection& connection,
    Connection::Method<SigningStub, Batch, Reply> method,
    std::span<const Request> requests) {
  Client::Results<Response> results;
  for (std::span<const Request> rest = requests; !rest.empty();) {
    const Batch batch = TakeBatch<Batch>(rest);
    absl::StatusOr<Reply> reply = connection.Call(method, batch);
    if (reply.ok() && reply->results_size() != batch.requests_size()) {
      reply = absl::InternalError("the daemon answered part of a batch");
    }
    if (!reply.ok()) {
      results.resize(requests.size(), reply.status());
      break;
    }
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
    const Connection& connection,
    Connection::Method<SealStub, Request, Response> method,
    const Request& request) {
  ABSL_ASSIGN_OR_RETURN(
      const Response response,
      connection.CallOn(connection.routes.direct(),
                        connection.options.Deadline(), method, request));
  return response.status();
}

}  // namespace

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
  const auto deadline = connection_->options.Deadline();
  return Check(*connection_, connection_->routes.Choose(deadline), deadline, "",
               [this] {
                 return GetSeal().value_or(v1::SealStatus()).sealed()
                            ? "not serving: it is sealed"
                            : "not serving";
               });
}

absl::Status Client::CheckLiveness() const {
  return Check(*connection_, connection_->routes.direct(),
               connection_->options.Deadline(),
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
  return CallOnKey(*connection_, &KeyStub::GetKey, name, version);
}

absl::Status Client::ListKeys(KeyVisitor visit, bool omit_public_keys) const {
  v1::ListKeysRequest request;
  request.set_omit_public_keys(omit_public_keys);
  return VisitPages(*connection_, &KeyStub::ListKeys, request, visit);
}

absl::Status Client::ListKeyVersions(std::string_view name,
                                     KeyVisitor visit) const {
  v1::ListKeyVersionsRequest request;
  request.set_name(name);
  return VisitPages(*connection_, &KeyStub::ListKeyVersions, request, visit);
}

absl::StatusOr<v1::Key> Client::RotateKey(std::string_view name,
                                          uint32_t expected) const {
  ABSL_ASSIGN_OR_RETURN(
      const auto response,
      CallOnKey(*connection_, &KeyStub::RotateKey, name, expected));
  return response.key();
}

Client::Versions Client::DisableKey(std::string_view name,
                                    uint32_t version) const {
  return Change(*connection_, &KeyStub::DisableKey, name, version);
}

Client::Versions Client::EnableKey(std::string_view name,
                                   uint32_t version) const {
  return Change(*connection_, &KeyStub::EnableKey, name, version);
}

Client::Versions Client::DestroyKey(std::string_view name,
                                    uint32_t version) const {
  return Change(*connection_, &KeyStub::DestroyKey, name, version);
}

Client::Versions Client::CancelDestruction(std::string_view name,
                                           uint32_t version) const {
  return Change(*connection_, &KeyStub::CancelDestruction, name, version);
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
  return CallInBatches<v1::SignResponse>(*connection_, &SigningStub::BatchSign,
                                         requests);
}

Client::Results<v1::VerifyResponse> Client::VerifyAll(
    std::span<const v1::VerifyRequest> requests) const {
  if (requests.size() == 1) return {Verify(requests.front())};
  return CallInBatches<v1::VerifyResponse>(*connection_,
                                           &SigningStub::BatchVerify, requests);
}

absl::StatusOr<v1::SignResponse> Client::SignChunked(
    const v1::SignChunkedRequest::Header& header,
    absl::FunctionRef<absl::Status(Sink)> source, Reading reading) const {
  const auto deadline = connection_->options.Deadline();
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
  return CallSeal(*connection_, &SealStub::GetSeal, {});
}

absl::StatusOr<v1::SealStatus> Client::Seal() const {
  return CallSeal(*connection_, &SealStub::Seal, {});
}

absl::StatusOr<v1::SealStatus> Client::Unseal(
    const v1::UnsealRequest& request) const {
  return CallSeal(*connection_, &SealStub::Unseal, request);
}

absl::StatusOr<v1::SealStatus> Client::ChangeSeal(
    const v1::ChangeSealRequest& request) const {
  return CallSeal(*connection_, &SealStub::ChangeSeal, request);
}

absl::StatusOr<v1::SealStatus> Client::SetRecoveryKey(
    const v1::SetRecoveryKeyRequest& request) const {
  return CallSeal(*connection_, &SealStub::SetRecoveryKey, request);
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
