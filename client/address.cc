#include "client/address.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "common/text.h"

namespace pqsign {
namespace {

constexpr std::string_view kUnixScheme = "unix:";
constexpr std::string_view kDnsScheme = "dns:///";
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
  return Address{Address::Kind::kUnixSocket, std::string(text),
                 absl::StrCat(kUnixScheme, escaped)};
}

bool IsHost(std::string_view host) {
  if (host.starts_with('[') && host.ends_with(']')) {
    in6_addr ip;
    const std::string inner(host.substr(1, host.size() - 2));
    return inet_pton(AF_INET6, inner.c_str(), &ip) == 1;
  }
  return IsMadeOf(host, ".-_");
}

struct Endpoint {
  bool IsIpv4() const {
    in_addr ip;
    return inet_pton(AF_INET, host.c_str(), &ip) == 1;
  }
  bool IsIp() const { return IsIpv4() || host.starts_with('['); }
  bool IsLoopback() const {
    return absl::EqualsIgnoreCase(host, "localhost") || host == "[::1]" ||
           (host.starts_with("127.") && IsIpv4());
  }
  std::string Text() const { return absl::StrCat(host, ":", port); }

  std::string host;
  int port = 0;
};

absl::StatusOr<Endpoint> ParseEndpoint(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  const size_t colon = text.rfind(':');
  Endpoint endpoint = {.host = std::string(text.substr(0, colon))};
  if (colon == std::string_view::npos || !IsHost(endpoint.host)) {
    return BadAddress(text, "write unix:PATH, HOST:PORT or [IPV6]:PORT");
  }
  if (!absl::SimpleAtoi(text.substr(colon + 1), &endpoint.port) ||
      endpoint.port < 1 || endpoint.port > 65535) {
    return BadAddress(text, "the port must be from 1 to 65535");
  }
  return endpoint;
}

// gRPC follows one DNS name, or takes fixed addresses of one family. Either
// way, it checks every certificate against one name.
absl::StatusOr<Address> ParseList(std::string_view text,
                                  std::string_view server_name) {
  std::vector<Endpoint> members;
  for (const std::string_view part : absl::StrSplit(text, ',')) {
    ABSL_ASSIGN_OR_RETURN(members.emplace_back(), ParseEndpoint(part));
  }
  if (!std::ranges::all_of(members, &Endpoint::IsIp)) {
    return BadAddress(text,
                      "a list takes only IP addresses. To use a name, give it "
                      "a DNS record for each replica");
  }
  const std::string& first = members.front().host;
  if (server_name.empty() &&
      std::ranges::count(members, first, &Endpoint::host) !=
          std::ssize(members)) {
    return BadAddress(text,
                      "a list of hosts needs --tls-server-name, with a name "
                      "that is in every replica's certificate");
  }
  const bool all_ipv4 = std::ranges::all_of(members, &Endpoint::IsIpv4);
  std::vector<std::string> texts;
  std::vector<std::string> targets;
  for (const Endpoint& member : members) {
    texts.push_back(member.Text());
    targets.push_back(
        member.IsIpv4() && !all_ipv4
            ? absl::StrCat("[::ffff:", member.host, "]:", member.port)
            : member.Text());
  }
  return Address{
      Address::Kind::kList, absl::StrJoin(texts, ","),
      absl::StrCat(all_ipv4 ? "ipv4:" : "ipv6:", absl::StrJoin(targets, ",")),
      std::string(server_name.empty() ? first : server_name)};
}

// A host with an address of each family is still one replica, so only the
// family with more records counts. A name that only a proxy knows has none.
std::set<std::string> LookUp(const Endpoint& name) {
  addrinfo wanted = {};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  if (getaddrinfo(name.host.c_str(), nullptr, &wanted, &first) != 0) return {};
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first,
                                                             freeaddrinfo);
  std::set<std::string> ipv4;
  std::set<std::string> ipv6;
  for (const addrinfo* found = first; found; found = found->ai_next) {
    std::array<char, NI_MAXHOST> ip = {};
    getnameinfo(found->ai_addr, found->ai_addrlen, ip.data(), ip.size(),
                nullptr, 0, NI_NUMERICHOST);
    if (found->ai_family == AF_INET) {
      ipv4.insert(absl::StrCat(ip.data(), ":", name.port));
    } else {
      ipv6.insert(absl::StrCat("[", ip.data(), "]:", name.port));
    }
  }
  return ipv6.size() > ipv4.size() ? ipv6 : ipv4;
}

}  // namespace

absl::StatusOr<Address> Address::Parse(std::string_view text,
                                       std::string_view server_name) {
  text = absl::StripAsciiWhitespace(text);
  if (absl::StartsWithIgnoreCase(text, kUnixScheme)) return ParseUnix(text);
  server_name = absl::StripAsciiWhitespace(server_name);
  if (!server_name.empty() && !IsHost(server_name)) {
    return absl::InvalidArgumentError(
        absl::StrCat("bad TLS server name \"", server_name,
                     "\": write HOST or [IPV6], with no port"));
  }
  if (absl::StrContains(text, ',')) return ParseList(text, server_name);
  ABSL_ASSIGN_OR_RETURN(const Endpoint endpoint, ParseEndpoint(text));
  const Kind remote = endpoint.IsIp() ? Kind::kRemoteIp : Kind::kName;
  return Address{endpoint.IsLoopback() ? Kind::kLoopback : remote,
                 endpoint.Text(), absl::StrCat(kDnsScheme, endpoint.Text()),
                 std::string(server_name)};
}

std::vector<Address> Address::Replicas() const {
  std::set<std::string> members;
  if (kind == Kind::kList) members = absl::StrSplit(text, ',');
  if (kind == Kind::kName) members = LookUp(*ParseEndpoint(text));
  std::vector<Address> replicas;
  if (members.size() < 2) return replicas;
  replicas.reserve(members.size());
  for (const std::string& member : members) {
    replicas.push_back({Kind::kReplica, member,
                        absl::StrCat(kDnsScheme, member),
                        authority.empty() ? text : authority});
  }
  return replicas;
}

}  // namespace pqsign
