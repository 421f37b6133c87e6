#ifndef PQSIGN_SERVER_CONFIG_HOST_PORT_H_
#define PQSIGN_SERVER_CONFIG_HOST_PORT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"

namespace pqsign {

// A TCP address to listen on.
struct HostPort {
  // Takes NAME:PORT, IPV4:PORT or [IPV6]:PORT, and none of the other forms that
  // gRPC or the metrics server would read a meaning into.
  static std::optional<HostPort> Parse(std::string_view text);

  std::string ToString() const { return absl::StrCat(host, ":", port); }

  std::string host;   // With its brackets, if any.
  uint16_t port = 0;  // 0 means any that is free.
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_CONFIG_HOST_PORT_H_
