// What a JSON Web Token says, before anyone has verified it.

#ifndef PQSIGN_POLICY_TOKEN_H_
#define PQSIGN_POLICY_TOKEN_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "policy/subject.h"

namespace pqsign {

struct UnverifiedToken {
  std::string key_id;

  // A nested claim is named by its path, as in "kubernetes.io/namespace". A
  // list gives several values; numbers, true and false become their text.
  Subject subject;
};

// Checks only the form: its size, its JSON, and that it has `iss`, `sub`, `aud`
// and `exp`. No error quotes the token.
absl::StatusOr<UnverifiedToken> DecodeToken(std::string_view token);

}  // namespace pqsign

#endif  // PQSIGN_POLICY_TOKEN_H_
