#include "common/paths.h"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string_view>

namespace pqsign {
namespace {

namespace fs = std::filesystem;

// The specification says to ignore a value that is empty or relative.
std::optional<fs::path> PathFromEnvironment(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr || value[0] != '/') return std::nullopt;
  return value;
}

fs::path Home() {
  if (auto home = PathFromEnvironment("HOME")) return *home;
  const passwd* user = getpwuid(geteuid());
  return user != nullptr ? user->pw_dir : "/";
}

fs::path OurFolder(const char* variable, std::string_view under_home) {
  const std::optional<fs::path> base = PathFromEnvironment(variable);
  return (base ? *base : Home() / under_home) / "pqsign";
}

}  // namespace

fs::path DefaultConfigDir() { return OurFolder("XDG_CONFIG_HOME", ".config"); }

fs::path DefaultDataDir() { return OurFolder("XDG_DATA_HOME", ".local/share"); }

fs::path DefaultSealKeyFile() { return DefaultConfigDir() / "seal.key"; }

fs::path DefaultTlsDir() { return DefaultConfigDir() / "tls"; }

fs::path DefaultSocketPath() {
  const std::optional<fs::path> runtime =
      PathFromEnvironment("XDG_RUNTIME_DIR");
  const fs::path folder = runtime ? *runtime / "pqsign"
                                  : OurFolder("XDG_STATE_HOME", ".local/state");
  return folder / "pqsignd.sock";
}

}  // namespace pqsign
