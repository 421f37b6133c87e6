// Addresses, and the packets between the PKCS #11 module and its helper. It
// only parses addresses: it looks up none, and connects to none.

#include <sys/socket.h>

#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/match.h"
#include "client/address.h"
#include "client/pkcs11/wire.h"
#include "server/config/host_port.h"
#include "tests/fuzz/target.h"

namespace pqsign::fuzz {
namespace {

// An address, and then any TLS server name.
bool DaemonAddress(std::string_view input) {
  if (absl::StrContains(input, '\0')) return false;  // No argument holds one.
  const auto [text, server_name] = Halves(input);
  const auto address = Address::Parse(text, server_name);
  if (!Accepted(address)) return false;
  const std::string& target = address->grpc_target;
  CHECK(target.find_first_of("?#") == std::string::npos);
  CHECK_EQ(target.starts_with("unix:"),
           address->kind == Address::Kind::kUnixSocket);
  CHECK(!target.starts_with("unix://"));
  const Address again = Address::Parse(address->text, server_name).value();
  CHECK(again.kind == address->kind && again.grpc_target == target);
  return true;
}

bool ListeningAddress(std::string_view text) {
  const auto address = HostPort::Parse(text);
  if (!address) return false;
  const HostPort again = HostPort::Parse(address->ToString()).value();
  CHECK(again.host == address->host && again.port == address->port);
  return true;
}

// Any packet that holds a header arrives whole, and its texts lie inside it.
template <typename Header>
bool Packet(std::string_view packet) {
  auto [sender, receiver] = pkcs11::Line::NewPair().value();
  CHECK_EQ(send(sender.fd(), packet.data(), packet.size(), 0),
           std::ssize(packet));
  Header header;
  const auto body = receiver.Receive(header);
  CHECK_EQ(body.has_value(), packet.size() >= sizeof(header));
  if (!body) return false;
  CHECK(*body == packet.substr(sizeof(header)));
  CHECK(absl::StrContains(packet, header.key.name.view()));
  return true;
}

template <typename Header>
Parser Packets(std::string name) {
  Header header;
  CHECK(header.key.name.Set("key"));
  const std::string start(reinterpret_cast<char*>(&header), sizeof(header));
  return {std::move(name), {start + "body"}, Packet<Header>};
}

std::vector<Parser> Parsers() {
  return {
      {"daemon-address",
       {"unix:///run/a%b", "localhost:1", "127.0.0.1:2", " [::1]:443 ",
        Both("127.0.0.1:1, [::1]:2", "a.test")},
       DaemonAddress},
      {"listening-address", {"a.test:0", "[::]:9704"}, ListeningAddress},
      Packets<pkcs11::Request>("pkcs11-request"),
      Packets<pkcs11::Reply>("pkcs11-reply"),
  };
}

const Target kTarget("wires", Parsers);

}  // namespace
}  // namespace pqsign::fuzz
