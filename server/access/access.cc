#include "server/access/access.h"

#include <filesystem>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "policy/policy_file.h"
#include "server/access/https.h"
#include "server/metrics/registry.h"
#include "server/system/files.h"

namespace pqsign {
namespace {

namespace fs = std::filesystem;

bool NeedsPolicy(const Config& config) {
  return config.listen || !config.group_socket.empty();
}

// Folders, since a file is replaced by renaming another over it.
void AddFoldersOf(const fs::path& file, std::vector<fs::path>& paths) {
  if (file.empty()) return;
  paths.push_back(file.parent_path());
  std::error_code missing;
  const fs::path target = fs::canonical(file, missing);
  if (!missing) paths.push_back(target.parent_path());
}

}  // namespace

std::vector<fs::path> PathsThatAccessReads(const Config& config) {
  if (!NeedsPolicy(config)) return {};
  // The resolver's files too, since a reload can name the first issuer.
  std::vector<fs::path> paths = {"/etc/hosts", "/etc/host.conf",
                                 "/etc/gai.conf", "/etc/nsswitch.conf",
                                 "/etc/resolv.conf"};
  AddFoldersOf(SystemRoots(), paths);
  AddFoldersOf(config.policy, paths);
  if (config.listen) {
    for (const fs::path& file :
         {config.tls.ca, config.tls.cert, config.tls.key}) {
      AddFoldersOf(file, paths);
    }
  }
  // Start reports a policy that cannot be read.
  const Policy policy = ReadPolicy(config.policy).value_or(Policy());
  for (const Issuer& issuer : policy.issuers) {
    AddFoldersOf(issuer.keys_file, paths);
    AddFoldersOf(issuer.ca_file, paths);
  }
  return paths;
}

Access::Access(const Config& config)
    : config_(config), authenticator_(rulebook_, config.group_identity) {}

absl::Status Access::Start() {
  if (!NeedsPolicy(config_)) return absl::OkStatus();
  if (!Exists(config_.policy)) {
    return absl::NotFoundError(absl::StrCat(
        "there is no policy at ", config_.policy.string(),
        ", and --listen and --group-socket need one: run `pqsign tls init`, or "
        "give --policy"));
  }
  const auto files = [this] {
    std::vector<fs::path> paths = rulebook_.files();
    paths.push_back(config_.policy);
    return paths;
  };
  return watcher_.Add(
      {"policy", files, [this] { return rulebook_.Load(config_.policy); }});
}

void Access::Export(Registry& registry) const {
  constexpr MetricName kFailing = {
      "pqsign_reload_failing",
      "1 while old settings stay in force because new ones cannot be loaded."};
  registry.Gauge(kFailing, {{"source", "policy"}},
                 [this] { return watcher_.failing("policy"); });
  registry.Gauge(kFailing, {{"source", "certificates"}},
                 [this] { return watcher_.failing("certificates"); });
  registry.Gauge(kFailing, {{"source", "issuer"}},
                 [this] { return rulebook_.AnIssuerIsFailing(); });
}

}  // namespace pqsign
