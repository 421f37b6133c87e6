#include "server/rpc/convert.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <variant>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/algorithm_use.h"
#include "common/limits.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/message.h"
#include "formats/public_key.h"
#include "pqsign/v1/kem_service.pb.h"
#include "pqsign/v1/key_service.pb.h"
#include "pqsign/v1/signing_service.pb.h"
#include "server/keys/key_info.h"
#include "server/signing/task.h"

namespace pqsign {
namespace {

constexpr int kDefaultPageSize = 100;
constexpr std::string_view kPageTokenPrefix = "after:";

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

// `Request` is KeyGenRequest or ImportKeyRequest.
absl::StatusOr<KeySpec> DecodeNewKey(const auto& request) {
  ABSL_RETURN_IF_ERROR(CheckKeyName(request.name()));
  KeySpec spec = {.name = request.name(),
                  .algorithm = &DefaultAlgorithm(),
                  .allow_deterministic = request.allow_deterministic()};
  if (!request.algorithm().empty()) {
    ABSL_ASSIGN_OR_RETURN(spec.algorithm, FindAlgorithm(request.algorithm()));
  }
  if (spec.allow_deterministic && !spec.algorithm->can_be_deterministic) {
    return absl::InvalidArgumentError(
        absl::StrCat(spec.algorithm->name, " cannot sign deterministically"));
  }
  return spec;
}

v1::Algorithm::Status EncodeStatus(Algorithm::Status status) {
  switch (status) {
    case Algorithm::Status::kProduction:
      return v1::Algorithm::STATUS_PRODUCTION;
    case Algorithm::Status::kLegacy:
      return v1::Algorithm::STATUS_LEGACY;
    case Algorithm::Status::kExperimental:
      break;
  }
  return v1::Algorithm::STATUS_EXPERIMENTAL;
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

absl::StatusOr<KeySpec> Decode(const v1::KeyGenRequest& request) {
  return DecodeNewKey(request);
}

absl::StatusOr<KeySpec> Decode(const v1::ImportKeyRequest& request) {
  ABSL_ASSIGN_OR_RETURN(KeySpec spec, DecodeNewKey(request));
  if (request.algorithm().empty()) {
    return absl::InvalidArgumentError("an import must name its algorithm");
  }
  if (request.seed().empty() && request.private_key().empty()) {
    return absl::InvalidArgumentError(
        "there is nothing to import: set seed, private_key or both");
  }
  spec.seed = AsBytes(request.seed());
  spec.private_key = AsBytes(request.private_key());
  return spec;
}

absl::StatusOr<PageSpec> Decode(const v1::ListKeysRequest& request) {
  if (request.page_size() < 0) {
    return absl::InvalidArgumentError("page_size is negative");
  }
  const int limit = request.page_size() == 0
                        ? kDefaultPageSize
                        : std::min(request.page_size(), kMaxPageSize);
  PageSpec page = {.after = "", .limit = static_cast<size_t>(limit)};
  if (request.page_token().empty()) return page;

  std::string token;
  const bool decoded =
      absl::WebSafeBase64Unescape(request.page_token(), &token);
  std::string_view after = token;
  if (!decoded || !absl::ConsumePrefix(&after, kPageTokenPrefix) ||
      after.empty()) {
    return absl::InvalidArgumentError(
        "page_token is not the next_page_token of an earlier page");
  }
  page.after = after;
  return page;
}

void Encode(const Algorithm& algorithm, v1::Algorithm& row) {
  row.set_name(algorithm.name);
  row.set_kind(algorithm.kind == Algorithm::Kind::kKem
                   ? v1::Algorithm::KIND_KEM
                   : v1::Algorithm::KIND_SIGNATURE);
  row.set_status(EncodeStatus(algorithm.status));
  row.set_oid(algorithm.oid);
  row.set_seed_size(algorithm.seed_size);
  row.set_public_key_size(algorithm.public_key_size);
  row.set_private_key_size(algorithm.private_key_size);
  row.set_signature_size(algorithm.signature_size);
  row.set_signature_size_varies(algorithm.signature_size_varies);
  row.set_ciphertext_size(algorithm.ciphertext_size);
  row.set_shared_secret_size(algorithm.shared_secret_size);
  row.set_takes_context(algorithm.takes_context);
  row.set_takes_mu(algorithm.takes_mu);
  row.set_takes_any_prehash(algorithm.takes_any_prehash);
  row.set_own_prehash(algorithm.own_prehash);
  row.set_can_be_deterministic(algorithm.can_be_deterministic);
  row.set_constant_time(algorithm.constant_time);
}

void Encode(const KeyInfo& info, v1::Key& key) {
  key.set_name(info.name);
  key.set_algorithm(info.algorithm->name);
  key.set_version(info.version);
  key.set_public_key(info.public_key);
  if (!info.algorithm->oid.empty()) {
    key.set_public_key_pem(
        PublicKeyToPem(*info.algorithm, AsBytes(info.public_key)));
  }
  key.set_allow_deterministic(info.allow_deterministic);
  key.set_imported(info.imported);
  key.set_experimental(IsExperimental(*info.algorithm));
}

void Encode(const KeyPage& page, v1::ListKeysResponse& response) {
  for (const KeyInfo& info : page.keys) Encode(info, *response.add_keys());
  for (const auto& [name, cause] : page.unusable) {
    v1::UnusableKey& key = *response.add_unusable_keys();
    key.set_name(name);
    key.set_reason(cause.message());
  }
  if (!page.next_after.empty()) {
    response.set_next_page_token(absl::WebSafeBase64Escape(
        absl::StrCat(kPageTokenPrefix, page.next_after)));
  }
}

}  // namespace pqsign
