#include "server/access/gate.h"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "server/access/authenticator.h"
#include "server/access/principal.h"
#include "server/access/rate_limiter.h"
#include "server/keys/key_info.h"

namespace pqsign {
namespace {

const Grant* Deciding(const Principal& principal, const Action& action) {
  for (const auto& grant : principal.grants) {
    if (grant->rule.Grants(action.permission, action.key)) return grant.get();
  }
  return nullptr;
}

// It reads the same whether or not the key exists.
absl::Status NotGranted(const Identity& who, const Action& action) {
  if (action.permission == Permission::kAdminister) {
    return absl::PermissionDeniedError(
        "only the owner of the daemon's socket may make this call");
  }
  const auto quoted = [](std::string_view text, size_t limit) {
    return absl::StrCat("\"", absl::CHexEscape(text.substr(0, limit)), "\"");
  };
  return absl::PermissionDeniedError(absl::StrCat(
      "no rule grants ", NameOf(action.permission), " on ",
      action.key ? "key " + quoted(*action.key, kMaxKeyNameSize) : "any key",
      " to ", quoted(who.name, 256)));
}

}  // namespace

absl::Status Pass::Enter(const Method& method, const Credentials& credentials) {
  method_ = &method;
  credentials_ = credentials;
  return Identify({method.permission, std::nullopt});
}

absl::Status Pass::Identify(const Action& action) {
  Authenticator::Result found = gate_.authenticator.Identify(credentials_);
  if (!found.ok()) return Deny(action, std::move(found).status());
  principal_ = *std::move(found);
  return absl::OkStatus();
}

absl::Status Pass::Authorize(const Action& action) const {
  if (principal_ == nullptr) {
    return Deny(action, absl::UnauthenticatedError("the caller is unknown"));
  }
  if (principal_->administrator) return absl::OkStatus();
  const Grant* grant = Deciding(*principal_, action);
  if (grant == nullptr) return Deny(action, NotGranted(identity(), action));
  if (grant->limiter != nullptr && action.counts &&
      action.permission != Permission::kRead &&
      !grant->limiter->Take(RateLimiter::Clock::now())) {
    return Deny(action, absl::ResourceExhaustedError(absl::StrCat(
                            "the rule \"", grant->rule.name, "\" allows only ",
                            grant->rule.rate->count, " operations in ",
                            grant->rule.rate->period.count(), " s")));
  }
  return absl::OkStatus();
}

absl::Status Pass::Renew(const Action& action) {
  const absl::Status known = Identify(action);
  return known.ok() ? Authorize({action.permission, action.key, false}) : known;
}

bool Pass::May(const Action& action) const {
  return principal_ != nullptr && (principal_->administrator ||
                                   Deciding(*principal_, action) != nullptr);
}

const Identity& Pass::identity() const { return principal_->identity; }

absl::Status Pass::Deny(const Action& action, absl::Status status) const {
  const std::string_view key = action.key.value_or("");
  gate_.on_denial({.who = principal_ ? &principal_->identity : nullptr,
                   .method = method_->name,
                   .key = CheckKeyName(key).ok() ? key : "",
                   .status = status});
  return status;
}

}  // namespace pqsign
