#include "server/rpc/key_convert.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/time.h"
#include "common/algorithm_use.h"
#include "common/key_settings.h"
#include "common/limits.h"
#include "core/algorithm.h"
#include "core/algorithm_kind.h"
#include "core/bytes.h"
#include "core/message.h"
#include "formats/public_key.h"
#include "pqsign/v1/key_service.pb.h"
#include "server/keys/key_info.h"
#include "server/keys/life_cycle.h"

namespace pqsign {
namespace {

constexpr int kDefaultPageSize = 100;
constexpr std::string_view kPageTokenPrefix = "after:";

absl::Status CheckSettings(const KeySettings& settings,
                           const Algorithm& algorithm) {
  const auto refuse = [&algorithm](std::string_view what) {
    return absl::InvalidArgumentError(absl::StrCat(algorithm.name, what));
  };
  if (settings.allow_deterministic && !algorithm.can_be_deterministic) {
    return refuse(" cannot sign deterministically");
  }
  if (settings.verify_after_sign) {
    ABSL_RETURN_IF_ERROR(CheckKind(algorithm, Algorithm::Kind::kSignature));
  }
  if (!settings.context) return absl::OkStatus();
  if (!algorithm.takes_context) return refuse(" takes no context");
  return Message::Pure({}, AsBytes(*settings.context)).status();
}

// `Request` is KeyGenRequest or ImportKeyRequest.
absl::StatusOr<KeySpec> DecodeNewKey(const auto& request) {
  ABSL_RETURN_IF_ERROR(CheckKeyName(request.name()));
  KeySpec spec = {request.name(), &DefaultAlgorithm(),
                  KeySettings::Of(request)};
  if (!request.algorithm().empty()) {
    ABSL_ASSIGN_OR_RETURN(spec.algorithm, FindAlgorithm(request.algorithm()));
  }
  ABSL_RETURN_IF_ERROR(CheckSettings(spec.settings, *spec.algorithm));
  return spec;
}

absl::Status BadPageToken() {
  return absl::InvalidArgumentError(
      "page_token is not the next_page_token of an earlier page");
}

absl::StatusOr<PageSpec<std::string>> DecodePage(const auto& request) {
  if (request.page_size() < 0) {
    return absl::InvalidArgumentError("page_size is negative");
  }
  const int limit = request.page_size() == 0
                        ? kDefaultPageSize
                        : std::min(request.page_size(), kMaxPageSize);
  PageSpec<std::string> page = {"", static_cast<size_t>(limit)};
  if (request.page_token().empty()) return page;

  std::string token;
  const bool decoded =
      absl::WebSafeBase64Unescape(request.page_token(), &token);
  std::string_view after = token;
  if (!decoded || !absl::ConsumePrefix(&after, kPageTokenPrefix) ||
      after.empty()) {
    return BadPageToken();
  }
  page.after = after;
  return page;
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

v1::Key::State EncodeState(KeyState state) {
  if (state == KeyState::kEnabled) return v1::Key::STATE_ENABLED;
  if (state == KeyState::kDestroyed) return v1::Key::STATE_DESTROYED;
  return IsScheduled(state) ? v1::Key::STATE_SCHEDULED_FOR_DESTRUCTION
                            : v1::Key::STATE_DISABLED;
}

}  // namespace

absl::StatusOr<KeySpec> Decode(const v1::KeyGenRequest& request) {
  return DecodeNewKey(request);
}

absl::StatusOr<KeySpec> Decode(const v1::ImportKeyRequest& request) {
  ABSL_ASSIGN_OR_RETURN(KeySpec spec, DecodeNewKey(request));
  if (request.algorithm().empty()) {
    return absl::InvalidArgumentError("an import must name its algorithm");
  }
  spec.is_long_form = request.has_wrapped_private_key();
  spec.wrapped = AsBytes(spec.is_long_form ? request.wrapped_private_key()
                                           : request.wrapped_seed());
  if (spec.wrapped.empty()) {
    return absl::InvalidArgumentError(
        "there is nothing to import: set wrapped_seed or wrapped_private_key");
  }
  return spec;
}

absl::StatusOr<PageSpec<std::string>> Decode(
    const v1::ListKeysRequest& request) {
  return DecodePage(request);
}

absl::StatusOr<PageSpec<int64_t>> Decode(
    const v1::ListKeyVersionsRequest& request) {
  ABSL_RETURN_IF_ERROR(CheckKeyName(request.name()));
  ABSL_ASSIGN_OR_RETURN(const auto page, DecodePage(request));
  int64_t version = INT64_MAX;
  if (!page.after.empty() && !absl::SimpleAtoi(page.after, &version)) {
    return BadPageToken();
  }
  return PageSpec<int64_t>{version, page.limit};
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

void Encode(const KeyInfo& info, PublicKeys public_keys, v1::Key& key) {
  key.set_name(info.name);
  key.set_algorithm(info.algorithm->name);
  key.set_version(info.version);
  key.set_allow_deterministic(info.settings.allow_deterministic);
  key.set_verify_after_sign(info.settings.verify_after_sign);
  if (info.settings.context) key.set_context(*info.settings.context);
  key.set_imported(info.imported);
  key.set_experimental(IsExperimental(*info.algorithm));
  key.set_state(EncodeState(info.state));
  key.set_create_time(absl::ToUnixSeconds(info.created_at));
  if (info.destroy_at) {
    key.set_destroy_time(absl::ToUnixSeconds(*info.destroy_at));
  }
  if (public_keys == PublicKeys::kOmit) return;
  key.set_public_key(info.public_key);
  if (!info.algorithm->oid.empty()) {
    key.set_public_key_pem(
        PublicKeyToPem(*info.algorithm, AsBytes(info.public_key)));
  }
}

std::string NextPageToken(const KeyPage& page) {
  if (page.next_after.empty()) return "";
  return absl::WebSafeBase64Escape(
      absl::StrCat(kPageTokenPrefix, page.next_after));
}

}  // namespace pqsign
