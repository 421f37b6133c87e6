#include "server/config/flags.h"

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "server/config/config.h"
#include "server/config/host_port.h"

namespace pqsign {
namespace {

using ::testing::HasSubstr;

absl::StatusOr<Config> Parse(std::string_view file,
                             std::vector<const char*> flags = {}) {
  const std::string path = testing::TempDir() + "settings.yaml";
  std::ofstream(path, std::ios::binary) << file;
  flags.insert(flags.begin(), {"pqsignd", "--config", path.c_str()});
  const auto config = ParseFlags(static_cast<int>(flags.size()), flags.data());
  if (!config.ok()) return config.status();
  return config->value();
}

TEST(FlagsTest, DefaultsOpenNothingToTheNetwork) {
  const Config config = Parse("# Nothing yet.\n").value();
  EXPECT_FALSE(config.listen);
  EXPECT_EQ(config.metrics_address->ToString(), "127.0.0.1:9704");
  EXPECT_FALSE(config.allow_experimental);
  EXPECT_FALSE(config.workers);
}

TEST(FlagsTest, ReadsAFileAsAnEditorSavesIt) {
  const Config config = Parse(
                            "\xEF\xBB\xBF"
                            "data-dir: my keys\r\n\r\n"
                            "listen: '[::]:8443'  # Everywhere.\r\n"
                            "metrics-address: off\r\n"
                            "allow-experimental: true\r\n"
                            "workers: 3")
                            .value();
  EXPECT_EQ(config.data_dir, std::filesystem::absolute("my keys"));
  EXPECT_EQ(config.listen->ToString(), "[::]:8443");
  EXPECT_FALSE(config.metrics_address);
  EXPECT_TRUE(config.allow_experimental);
  EXPECT_EQ(config.workers, 3);
  EXPECT_FALSE(Parse("allow-experimental: false")->allow_experimental);
}

TEST(FlagsTest, AFlagWinsOverTheFile) {
  const Config config =
      Parse("listen: a:1\nworkers: 3", {"--listen", "off"}).value();
  EXPECT_FALSE(config.listen);
  EXPECT_EQ(config.workers, 3);
}

TEST(FlagsTest, BracketsStayAsTyped) {
  const Config config =
      Parse("socket: '[[ccdd]]'", {"--data-dir", "[[aabb]]", "--tls-ca=[a,b]"})
          .value();
  EXPECT_EQ(config.data_dir.filename(), "[[aabb]]");
  EXPECT_EQ(config.socket.filename(), "[[ccdd]]");
  EXPECT_EQ(config.tls.ca.filename(), "[a,b]");
}

TEST(FlagsTest, NumbersAreDecimal) {
  const Config config =
      Parse("lease-seconds: 010", {"--destroy-delay-seconds", "0100"}).value();
  EXPECT_EQ(config.lease_seconds, 10);
  EXPECT_EQ(config.destroy_delay_seconds, 100);
}

TEST(FlagsTest, AnErrorNamesItsLineAndCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"wrokers: 1", "\"wrokers\" is not a setting"},
      {"config: other.yaml", "\"config\" is not a setting"},
      {"help: true", "\"help\" is not a setting"},
      {"version: 1", "\"version\" is not a setting"},
      {"backend: avx2", "\"backend\" is set twice"},
      {"listen:", "\"listen\" needs one value"},
      {"socket: [a, b]", "\"socket\" needs one value"},
      {"workers: 0", "\"workers\" has a bad value"},
      {"workers: -1", "\"workers\" has a bad value"},
      {"workers: many", "\"workers\" has a bad value"},
      {"workers: ''", "\"workers\" has a bad value"},
      {"allow-experimental: maybe", "\"allow-experimental\" has a bad value"},
      {"data-dir: ~/keys", "\"data-dir\" has a bad value"},
      {"listen: 8443", "\"listen\" has a bad value"},
      {"a: b: c", "this is not valid YAML"},
  };
  for (const auto& [line, cause] : cases) {
    EXPECT_THAT(Parse("backend: auto\n" + line).status().message(),
                HasSubstr("settings.yaml, line 2: " + cause));
  }
  EXPECT_THAT(Parse("workers = 1").status().message(),
              HasSubstr("name: value"));
}

TEST(HostPortTest, TakesOnlyPlainAddresses) {
  for (const char* good : {"localhost:0", "10.0.0.1:65535", "[::1]:80"}) {
    EXPECT_EQ(HostPort::Parse(good).value().ToString(), good);
  }
  for (const char* bad : {"", "80", ":80", "a:", "a:65536", "a:-1", "::1:80",
                          "a:80s", "a:80,b:81", "unix:80", "dns:///a:80"}) {
    EXPECT_FALSE(HostPort::Parse(bad)) << bad;
  }
}

}  // namespace
}  // namespace pqsign
