// The one place where a call is allowed or denied.

#ifndef PQSIGN_SERVER_ACCESS_GATE_H_
#define PQSIGN_SERVER_ACCESS_GATE_H_

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "policy/permission.h"
#include "server/access/credentials.h"
#include "server/access/identity.h"
#include "server/access/methods.h"

namespace pqsign {

class Authenticator;
struct Principal;

// Something that a caller wants to do.
struct Action {
  Permission permission;
  std::optional<std::string_view> key;  // If none, any one key will do.
  bool counts = true;  // Against the rate of the rule that allows it.
};

struct Denial {
  const Identity* who;  // Null for a caller who has not proved who it is.
  std::string_view method;
  std::string_view key;  // A valid name, or empty.
  const absl::Status& status;
};

// What all calls share. Thread-safe.
struct Gate {
  Authenticator& authenticator;

  // Hears of every denial, on the call's own thread, so it must not block.
  std::function<void(const Denial&)> on_denial;
};

// One call's standing at the gate. It allows nothing until Enter has succeeded.
class Pass {
 public:
  explicit Pass(const Gate& gate) : gate_(gate) {}

  // Finds out who is calling. Never waits for the network.
  absl::Status Enter(const Method& method, const Credentials& credentials);

  // Decides, and counts the action against its rule's rate.
  absl::Status Authorize(const Action& action) const;

  // For a call that lasts: decides again, by the rules and the time as they
  // are now. It counts nothing.
  absl::Status Renew(const Action& action);

  // Only asks: it counts nothing, and a no is not a denial.
  bool May(const Action& action) const;

  // Only after Enter has succeeded.
  const Identity& identity() const;

 private:
  absl::Status Identify(const Action& action);
  absl::Status Deny(const Action& action, absl::Status status) const;

  const Gate& gate_;
  const Method* method_ = nullptr;
  Credentials credentials_;
  std::shared_ptr<const Principal> principal_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_ACCESS_GATE_H_
