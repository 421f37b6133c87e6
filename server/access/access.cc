#include "server/access/access.h"

#include <filesystem>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "policy/policy_file.h"
#include "server/metrics/registry.h"
#include "server/system/files.h"

namespace pqsign {
namespace {

namespace fs = std::filesystem;

bool NeedsPolicy(const Config& config) {
  return config.listen || !config.group_socket.empty();
}

}  // namespace

absl::Status CheckPolicyFile(const Config& config) {
  if (!NeedsPolicy(config)) return absl::OkStatus();
  if (!Exists(config.policy)) {
    return absl::NotFoundError(absl::StrCat(
        "there is no policy at ", config.policy.string(),
        ", and --listen and --group-socket need one: run `pqsign tls init`, or "
        "give --policy"));
  }
  return ReadPolicy(config.policy).status();
}

Access::Access(const Config& config)
    : config_(config), authenticator_(rulebook_, config.group_identity) {}

absl::Status Access::Start() {
  if (!NeedsPolicy(config_)) return absl::OkStatus();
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
