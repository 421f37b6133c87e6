// A daemon's address as users write it, and as gRPC wants it.

#ifndef PQSIGN_CLIENT_ADDRESS_H_
#define PQSIGN_CLIENT_ADDRESS_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace pqsign {

struct Address {
  enum class Kind { kUnixSocket, kLoopback, kRemote };

  // Takes unix:PATH or HOST:PORT, and none of gRPC's other schemes. Fails with
  // InvalidArgument.
  static absl::StatusOr<Address> Parse(std::string_view text);

  Kind kind;
  std::string grpc_target;
};

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_ADDRESS_H_
