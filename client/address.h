// The address of a daemon or its replicas, as users write it and as gRPC wants
// it.

#ifndef PQSIGN_CLIENT_ADDRESS_H_
#define PQSIGN_CLIENT_ADDRESS_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace pqsign {

struct Address {
  enum class Kind {
    kUnixSocket,
    kLoopback,
    kRemoteIp,
    kName,     // In the DNS, where it may have a record for each replica.
    kList,     // Of IP addresses.
    kReplica,  // One of those that a name or a list stands for.
  };

  // Takes unix:PATH, HOST:PORT or IP:PORT,IP:PORT..., and none of gRPC's other
  // schemes. `server_name`, if given, is what certificates must name in place
  // of HOST. Fails with InvalidArgument.
  static absl::StatusOr<Address> Parse(std::string_view text,
                                       std::string_view server_name = {});

  bool MayBeSeveral() const {
    return kind == Kind::kName || kind == Kind::kList;
  }

  // Those that it stands for now, which for a name takes a lookup. Empty unless
  // there are several.
  std::vector<Address> Replicas() const;

  Kind kind;
  std::string text;
  std::string grpc_target;
  std::string authority = {};  // If not the one that gRPC takes from a target.
};

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_ADDRESS_H_
