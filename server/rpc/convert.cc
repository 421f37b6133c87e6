#include "server/rpc/convert.h"

#include <cstddef>
#include <string_view>
#include <variant>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "common/limits.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/message.h"
#include "pqsign/v1/kem_service.pb.h"
#include "pqsign/v1/signing_service.pb.h"
#include "server/keys/key_info.h"
#include "server/signing/task.h"

namespace pqsign {
namespace {

// `Request` is SignRequest or VerifyRequest. The key must be decoded already.
template <typename Request>
absl::StatusOr<Message> DecodeInput(const Request& request,
                                    Operation& operation) {
  const ByteView context = AsBytes(request.context());
  switch (request.input_case()) {
    case Request::kMessage:
      operation.bytes_to_hash = request.message().size();
      ABSL_RETURN_IF_ERROR(
          CheckMessageSize("message", request.message().size()));
      return Message::Pure(AsBytes(request.message()), context);
    case Request::kPrehash:
      return Message::Prehashed(request.prehash().hash(),
                                AsBytes(request.prehash().digest()), context);
    case Request::kMu:
      if (!context.empty()) {
        return absl::InvalidArgumentError(
            "mu already covers the context, so context must be empty");
      }
      if (!operation.key_name.empty() && request.version() == kNewestVersion) {
        return absl::InvalidArgumentError(
            "mu is tied to one public key, so it needs an explicit version");
      }
      return Message::ExternalMu(AsBytes(request.mu()));
    case Request::INPUT_NOT_SET:
      break;
  }
  return absl::InvalidArgumentError(
      "there is no input: set one of message, mu and prehash");
}

absl::Status DecodeKeyName(const auto& request, Operation& operation) {
  operation.key_name = request.key();
  operation.version = request.version();
  return CheckKeyName(request.key());
}

// A stored key or a public one, which the request calls its `role`.
absl::Status DecodeAnyKey(const auto& request, std::string_view role,
                          Operation& operation) {
  if (!request.algorithm().empty()) {
    ABSL_ASSIGN_OR_RETURN(operation.algorithm,
                          FindAlgorithm(request.algorithm()));
  }
  if (request.has_key()) return DecodeKeyName(request, operation);
  if (!request.has_public_key()) {
    return absl::InvalidArgumentError(
        absl::StrCat("there is no ", role, ": set one of key and public_key"));
  }
  if (operation.algorithm == nullptr) {
    return absl::InvalidArgumentError("public_key needs an algorithm");
  }
  if (request.version() != kNewestVersion) {
    return absl::InvalidArgumentError("version goes with key, not public_key");
  }
  operation.public_key = AsBytes(request.public_key());
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckMessageSize(std::string_view what, size_t size) {
  if (size <= kMaxMessageSize) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the ", what, " has ", size, " bytes, over the limit of ",
                   kMaxMessageSize >> 20,
                   " MiB. Send its mu, or upload it in smaller chunks"));
}

absl::Status Decode(const v1::SignRequest& request, v1::SignResponse& response,
                    Operation& operation) {
  ABSL_RETURN_IF_ERROR(DecodeKeyName(request, operation));
  ABSL_ASSIGN_OR_RETURN(const Message message, DecodeInput(request, operation));
  operation.deterministic = request.deterministic();
  operation.step = SignStep{message, response.mutable_signature()};
  return absl::OkStatus();
}

absl::Status Decode(const v1::VerifyRequest& request, v1::VerifyResponse&,
                    Operation& operation) {
  ABSL_RETURN_IF_ERROR(DecodeAnyKey(request, "signer", operation));
  ABSL_ASSIGN_OR_RETURN(const Message message, DecodeInput(request, operation));
  operation.step = VerifyStep{message, AsBytes(request.signature())};
  return absl::OkStatus();
}

absl::Status Decode(const v1::EncapsulateRequest& request,
                    v1::EncapsulateResponse& response, Operation& operation) {
  operation.step = EncapsulateStep{response.mutable_ciphertext(),
                                   response.mutable_shared_secret()};
  return DecodeAnyKey(request, "recipient", operation);
}

absl::Status Decode(const v1::DecapsulateRequest& request,
                    v1::DecapsulateResponse& response, Operation& operation) {
  operation.step = DecapsulateStep{AsBytes(request.ciphertext()),
                                   response.mutable_shared_secret()};
  return DecodeKeyName(request, operation);
}

void Encode(const Operation& operation, v1::VerifyResponse& response) {
  const bool valid = std::get<VerifyStep>(operation.step).valid;
  response.set_valid(valid);
  if (valid) response.set_version(operation.version);
}

}  // namespace pqsign
