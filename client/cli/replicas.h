// The seal of each replica that an address names. One daemon is one replica.

#ifndef PQSIGN_CLIENT_CLI_REPLICAS_H_
#define PQSIGN_CLIENT_CLI_REPLICAS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "client/client.h"
#include "client/connection_options.h"

namespace pqsign {

struct Replica {
  Client client;  // Keeps to it, as its transport key is its own.
  absl::StatusOr<v1::SealStatus> seal;
};

// Makes `call` on all at once, so that one that is away holds up no other.
absl::StatusOr<std::vector<Replica>> AskReplicas(
    const ConnectionOptions& daemon,
    decltype(&Client::GetSeal) call = &Client::GetSeal);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_REPLICAS_H_
