// How a Client's calls reach a daemon: their deadlines, their repetition, and
// the wording of their failures. It knows no call by name.

#ifndef PQSIGN_CLIENT_CONNECTION_H_
#define PQSIGN_CLIENT_CONNECTION_H_

#include <grpcpp/client_context.h>
#include <grpcpp/support/sync_stream.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "client/channel.h"
#include "client/connection_options.h"
#include "client/retry_policy.h"
#include "client/routes.h"
#include "common/bearer.h"
#include "core/bytes.h"

namespace pqsign {

struct Connection {
  using Deadline = std::chrono::system_clock::time_point;
  using Sink = absl::FunctionRef<absl::Status(ByteView)>;
  template <typename Stub, typename Request, typename Response>
  using Method = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&,
                                        Response*);

  static constexpr size_t kChunkSize = size_t{256} << 10;
  static constexpr std::chrono::milliseconds kIssuerPause{250};

  Connection(ConnectionOptions chosen, Dialer made)
      : options(std::move(chosen)), dialer(std::move(made)), routes(dialer) {}

  const std::string& address() const { return dialer.address().text; }

  // gRPC's own words for a failed connection do not say what to do about it.
  absl::Status Explain(const Route& route, const grpc::Status& status) const;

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

  // Keeps to one route.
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

  // Takes the best route and, if the call is safe to repeat, another.
  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(Method<Stub, Request, Response> method,
                                const Request& request) const {
    const Deadline deadline = options.Deadline();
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
    // A backup needs no count, as it is signed.
    constexpr bool kCounted = requires { part.has_size(); };
    if constexpr (kCounted) part.mutable_header()->set_ends_with_size(true);
    uint64_t total = 0;
    bool open = stream->Write(part);
    absl::Status sent = source([&](ByteView piece) {
      while (open && !piece.empty()) {
        const size_t size = std::min(piece.size(), kChunkSize);
        part.set_chunk(AsText(piece.first(size)));
        piece = piece.subspan(size);
        total += size;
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
    if constexpr (kCounted) {
      part.set_size(total);
      if (open) stream->Write(part);
    }
    stream->WritesDone();
    ABSL_RETURN_IF_ERROR(Explain(route, stream->Finish()));
    return response;
  }

  ConnectionOptions options;
  Dialer dialer;
  Routes routes;
};

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CONNECTION_H_
