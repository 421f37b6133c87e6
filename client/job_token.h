// The OIDC token of the CI job that we run in.

#ifndef PQSIGN_CLIENT_JOB_TOKEN_H_
#define PQSIGN_CLIENT_JOB_TOKEN_H_

#include <chrono>
#include <string>

#include "absl/status/statusor.h"

namespace pqsign {

struct FreshToken {
  std::string text;
  std::chrono::steady_clock::duration renew_after;
};

struct Patience {
  int attempts;
  std::chrono::duration<double> in_all;
};

// Asks GitHub Actions for a token, to be renewed halfway through its life.
// Outside such a job, it fails and says what a job needs.
absl::StatusOr<FreshToken> FetchJobToken(const std::string& audience,
                                         Patience patience);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_JOB_TOKEN_H_
