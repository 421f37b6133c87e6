// A caller who has proved who it is, and the rules that are for it.

#ifndef PQSIGN_SERVER_ACCESS_PRINCIPAL_H_
#define PQSIGN_SERVER_ACCESS_PRINCIPAL_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/time/time.h"
#include "policy/policy.h"
#include "policy/subject.h"
#include "server/access/identity.h"
#include "server/access/rate_limiter.h"

namespace pqsign {

// A rule in force.
struct Grant {
  Rule rule;
  std::shared_ptr<RateLimiter> limiter;  // Null if the rule has no rate.
};

using Grants = std::vector<std::shared_ptr<const Grant>>;

struct Principal {
  // Keeps those of `all` that are for `subject`, in their order.
  static Principal Of(const Subject& subject, const Grants& all);

  Identity identity;
  bool administrator = false;
  Grants grants = {};

  // It must be worked out afresh at this time, or in another generation of the
  // rules and the issuers' keys.
  absl::Time expires = absl::InfiniteFuture();
  uint64_t generation = 0;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_ACCESS_PRINCIPAL_H_
