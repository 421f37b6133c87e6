#include "client/address.h"

#include <string>
#include <tuple>

#include "absl/status/status.h"
#include "gtest/gtest.h"

namespace pqsign {
namespace {

using enum Address::Kind;

TEST(AddressTest, GivesAKindAndATarget) {
  for (const auto& [text, kind, target] : {
           std::tuple("unix:/a/b", kUnixSocket, "unix:/a/b"),
           {"unix:///a/b", kUnixSocket, "unix:/a/b"},
           {"UNIX:a%?#\r\n", kUnixSocket, "unix:a%25%3F%23"},
           {"LocalHost:1", kLoopback, "dns:///LocalHost:1"},
           {"127.0.0.2:65535", kLoopback, "dns:///127.0.0.2:65535"},
           {"[::1]:443", kLoopback, "dns:///[::1]:443"},
           {"192.0.2.1:443", kRemoteIp, "dns:///192.0.2.1:443"},
           {"127.example:443", kName, "dns:///127.example:443"},
           {"xds:443", kName, "dns:///xds:443"},
           {"192.0.2.1:1, 192.0.2.1:2", kList, "ipv4:192.0.2.1:1,192.0.2.1:2"},
       }) {
    const auto address = Address::Parse(text);
    ASSERT_TRUE(address.ok()) << address.status();
    EXPECT_EQ(address->kind, kind) << text;
    EXPECT_EQ(address->grpc_target, target);
  }
}

TEST(AddressTest, GivesEachReplicaOfAListTheServerName) {
  const auto list = Address::Parse("192.0.2.1:1,[::1]:2,[::1]:2", "signer");
  ASSERT_TRUE(list.ok()) << list.status();
  EXPECT_EQ(list->grpc_target, "ipv6:[::ffff:192.0.2.1]:1,[::1]:2,[::1]:2");
  const auto replicas = list->Replicas();
  ASSERT_EQ(replicas.size(), 2);
  EXPECT_EQ(replicas[1].grpc_target, "dns:///[::1]:2");
  EXPECT_EQ(replicas[1].authority, "signer");
  EXPECT_FALSE(Address::Parse("host:1", "signer:1").ok());
}

TEST(AddressTest, RefusesAnythingElse) {
  for (const char* text :
       {"", "unix:", "/a/b.sock", "host", "host:", ":443", "host:0",
        "host:65536", "::1:443", "[x]:443", "https://host:443", ",", "a:1,a:2",
        "192.0.2.1:1,", "192.0.2.1:1,192.0.2.2:1"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(Address::Parse(text).status())) << text;
  }
  EXPECT_FALSE(Address::Parse("unix:" + std::string(108, 'a')).ok());
}

}  // namespace
}  // namespace pqsign
