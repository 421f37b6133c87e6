#include "client/connection.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/address.h"

namespace pqsign {
namespace {

// gRPC wraps it in layers, each of which ends in "error: ".
std::string RootCause(std::string_view message) {
  const std::vector<std::string> layers = absl::StrSplit(message, "error: ");
  return layers.back();
}

}  // namespace

absl::Status Connection::Explain(const Route& route,
                                 const grpc::Status& status) const {
  // On a live connection, this code is the daemon's, and has its own cause.
  if (status.error_code() == grpc::StatusCode::UNAVAILABLE && !route.IsUp()) {
    return absl::UnavailableError(absl::StrCat(
        "cannot reach the daemon at ", address(), ": is pqsignd running there",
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

}  // namespace pqsign
