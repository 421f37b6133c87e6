#include "client/address.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/un.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace pqsign {
namespace {

constexpr std::string_view kUnixScheme = "unix:";
constexpr size_t kMaxSocketPath = sizeof(sockaddr_un::sun_path) - 1;

absl::Status BadAddress(std::string_view text, std::string_view cause) {
  return absl::InvalidArgumentError(
      absl::StrCat("bad address \"", text, "\": ", cause));
}

absl::StatusOr<Address> ParseUnix(std::string_view text) {
  std::string_view path = text.substr(kUnixScheme.size());
  // unix:///PATH, as grpcurl has it.
  while (path.starts_with("//")) path.remove_prefix(1);
  if (path.empty() || path.size() > kMaxSocketPath) {
    return BadAddress(text, absl::StrCat("a socket's path has 1 to ",
                                         kMaxSocketPath, " bytes"));
  }
  // gRPC reads its target as a URI.
  const std::string escaped =
      absl::StrReplaceAll(path, {{"%", "%25"}, {"?", "%3F"}, {"#", "%23"}});
  return Address{Address::Kind::kUnixSocket,
                 absl::StrCat(kUnixScheme, escaped)};
}

bool IsHost(std::string_view host) {
  if (host.starts_with('[') && host.ends_with(']')) {
    in6_addr ip;
    const std::string inner(host.substr(1, host.size() - 2));
    return inet_pton(AF_INET6, inner.c_str(), &ip) == 1;
  }
  return !host.empty() && std::ranges::all_of(host, [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_';
  });
}

bool IsLoopback(const std::string& host) {
  in_addr ip;
  return absl::EqualsIgnoreCase(host, "localhost") || host == "[::1]" ||
         (host.starts_with("127.") &&
          inet_pton(AF_INET, host.c_str(), &ip) == 1);
}

}  // namespace

absl::StatusOr<Address> Address::Parse(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  if (absl::StartsWithIgnoreCase(text, kUnixScheme)) return ParseUnix(text);
  const size_t colon = text.rfind(':');
  const std::string host(text.substr(0, colon));
  if (colon == std::string_view::npos || !IsHost(host)) {
    return BadAddress(text, "write unix:PATH, HOST:PORT or [IPV6]:PORT");
  }
  int port = 0;
  if (!absl::SimpleAtoi(text.substr(colon + 1), &port) || port < 1 ||
      port > 65535) {
    return BadAddress(text, "the port must be from 1 to 65535");
  }
  return Address{IsLoopback(host) ? Kind::kLoopback : Kind::kRemote,
                 absl::StrCat("dns:///", host, ":", port)};
}

}  // namespace pqsign
