#include "server/access/gate.h"

#include "absl/status/status.h"
#include "server/access/authenticator.h"
#include "server/keys/key_info.h"

namespace pqsign {

absl::Status Pass::Enter(const Method& method, const Credentials& credentials) {
  method_ = &method;
  credentials_ = credentials;
  principal_ = gate_.authenticator.Identify(credentials);
  return absl::OkStatus();
}

absl::Status Pass::Authorize(const Action& action) const {
  if (May(action)) return absl::OkStatus();
  return Deny(action, absl::PermissionDeniedError(
                          "only the owner of the daemon's socket may do that"));
}

absl::Status Pass::Renew(const Action& action) { return Authorize(action); }

bool Pass::May(const Action& action) const {
  return principal_ != nullptr &&
         (action.permission != Permission::kAdminister ||
          credentials_.listener == Listener::kOwnerSocket);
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
