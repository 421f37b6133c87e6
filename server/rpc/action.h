// What a request asks leave to do. It is read from the fields that all requests
// name alike, so a new method needs only its row in server/access/methods.cc.

#ifndef PQSIGN_SERVER_RPC_ACTION_H_
#define PQSIGN_SERVER_RPC_ACTION_H_

#include <optional>

#include "policy/permission.h"
#include "server/access/gate.h"
#include "server/access/methods.h"

namespace pqsign {

// For a request that is about one key, or an item of a batch. One with no field
// for a key's name is the administrator's alone.
Action ActionOnKey(Permission permission, const auto& request) {
  if constexpr (requires { request.has_mu(); }) {
    if (permission == Permission::kSign && request.has_mu()) {
      permission = Permission::kSignMu;
    }
  }
  if constexpr (requires { request.has_public_key(); }) {
    if (request.has_public_key()) return {permission, std::nullopt};
  }
  if constexpr (requires { request.key(); }) {
    return {permission, request.key()};
  } else if constexpr (requires { request.name(); }) {
    return {permission, request.name()};
  } else {
    return {Permission::kAdminister, std::nullopt};
  }
}

Action ActionOf(const Method& method, const auto& request) {
  if (method.scope == Scope::kNamedKey) {
    return ActionOnKey(method.permission, request);
  }
  if (method.scope == Scope::kEveryKey) return {method.permission, "*"};
  return {
      .permission = method.permission, .key = std::nullopt, .counts = false};
}

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_ACTION_H_
