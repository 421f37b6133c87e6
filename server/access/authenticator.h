// Turns a call's credentials into a known caller.

#ifndef PQSIGN_SERVER_ACCESS_AUTHENTICATOR_H_
#define PQSIGN_SERVER_ACCESS_AUTHENTICATOR_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "policy/subject.h"
#include "server/access/credentials.h"
#include "server/access/principal.h"
#include "server/access/rulebook.h"
#include "server/keys/lru_cache.h"

namespace pqsign {

// A certificate or token is parsed and verified once, and then found by its
// bytes. Only those that some rule is for are kept, so strangers cannot push
// any out. Thread-safe.
class Authenticator {
 public:
  using Result = absl::StatusOr<std::shared_ptr<const Principal>>;

  // Callers on the group's socket are known as `socket_name`.
  Authenticator(const Rulebook& rulebook, std::string socket_name);

  // Fails with Unauthenticated or, while an issuer's keys are on their way,
  // with Unavailable. A token counts in place of the connection's identity, and
  // a bad one is never passed over.
  Result Identify(const Credentials& credentials);

 private:
  template <typename Prove>
  Result Lookup(LruCache<Principal>& cache, std::string_view proof,
                Prove prove);
  absl::StatusOr<Subject> VerifyToken(std::string_view token) const;

  const Rulebook& rulebook_;
  const std::string socket_name_;
  const std::shared_ptr<const Principal> administrator_;

  // Apart, so that the text of one kind can never find a caller of another.
  LruCache<Principal> sockets_{1};
  LruCache<Principal> certificates_{1024};
  LruCache<Principal> tokens_{4096};
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_ACCESS_AUTHENTICATOR_H_
