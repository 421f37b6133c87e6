// What gRPC knows about the other end of a call.

#ifndef PQSIGN_SERVER_RPC_PEER_H_
#define PQSIGN_SERVER_RPC_PEER_H_

#include <cstdint>

#include "server/access/credentials.h"

namespace grpc {
class ServerContextBase;
}  // namespace grpc

namespace pqsign {

// Good for as long as the call lasts.
struct Peer {
  uintptr_t connection = 0;
  Credentials credentials;
};

Peer PeerOf(grpc::ServerContextBase& call);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_PEER_H_
