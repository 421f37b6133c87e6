// The daemon's configuration file and command line. No daemon is started.

#include "server/config/config.h"

#include <sys/mman.h>
#include <unistd.h>

#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "server/config/flags.h"
#include "tests/fuzz/target.h"

namespace pqsign::fuzz {
namespace {

// What the daemon takes for granted of any settings that it is given.
void CheckUsable(const Config& config) {
  CHECK(config.data_dir.is_absolute() && config.socket.is_absolute());
  CHECK_EQ(config.group.has_value(), !config.group_socket.empty());
  CHECK(config.lease_seconds >= 1 && config.lease_seconds <= 3600);
  CHECK(config.max_pending_mib >= 32 && config.max_pending_mib <= 65536);
  CHECK_GE(config.destroy_delay_seconds, 0);
}

// A file, and then any arguments, one to a line.
bool Settings(std::string_view input) {
  const auto [file, flags] = Halves(input);
  if (absl::StrContains(flags, '\0')) return false;  // No argument holds one.
  // These would print, or read some other file.
  for (const std::string_view flag : {"-h", "--version", "--config"}) {
    if (absl::StrContains(flags, flag)) return false;
  }
  static const int fd = memfd_create("pqsignd.yaml", 0);
  CHECK_EQ(ftruncate(fd, 0), 0);
  CHECK_EQ(pwrite(fd, file.data(), file.size(), 0), std::ssize(file));
  const std::string config_flag = absl::StrCat("--config=/proc/self/fd/", fd);
  const std::vector<std::string> arguments =
      absl::StrSplit(flags, '\n', absl::SkipEmpty());
  std::vector<const char*> argv = {"pqsignd", config_flag.c_str()};
  for (const std::string& argument : arguments) {
    argv.push_back(argument.c_str());
  }
  const auto config = ParseFlags(static_cast<int>(argv.size()), argv.data());
  if (!Accepted(config)) return false;
  CheckUsable(config->value());
  return true;
}

std::vector<Parser> Parsers() {
  return {{"settings",
           {"workers: 2\nlisten: '[::1]:8443'\n---\nrequire-sandbox: true\n",
            "{group: 0, group-socket: /run/a, group-identity: &a ci}",
            Both("\xef\xbb\xbf# A replica.\r\ndatabase: host=/run/db\r\n",
                 "--lease-seconds\n5\n--data-dir=data\n--metrics-address=off")},
           Settings}};
}

const Target kTarget("config", Parsers);

}  // namespace
}  // namespace pqsign::fuzz
