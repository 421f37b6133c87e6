#include "client/retry_policy.h"

#include <grpc/impl/channel_arg_names.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/strip.h"
#include "common/limits.h"
#include "nlohmann/json.hpp"

namespace pqsign {
namespace {

using Json = nlohmann::json;

// Well within the retries' 1.2 s, so that a call finds a daemon that has come
// back.
constexpr int kFirstReconnectMs = 100;
constexpr int kLongestReconnectMs = 400;

// A larger request is not kept for a retry. A full batch of signatures fits.
constexpr int kMaxRetriedSize = 4 << 20;

constexpr std::pair<const char*, int> kReplicaSettings[] = {
    // The daemon allows a ping every 5 s. The health watch is always a call in
    // progress, so an idle connection is pinged too.
    {GRPC_ARG_KEEPALIVE_TIME_MS, 6'000},
    {GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0},
    // The first bounds only TCP's own wait. The second is a minute by default.
    {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 6'000},
    {"grpc.http2.ping_timeout_ms", 6'000},
    // A lost connection sets off a lookup. In the default 30 s, every replica
    // could have moved.
    {GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1'000},
};

grpc::ChannelArguments Arguments(const std::string& config, int retried_size) {
  grpc::ChannelArguments arguments;
  arguments.SetServiceConfigJSON(config);
  arguments.SetInt(GRPC_ARG_PER_RPC_RETRY_BUFFER_SIZE, retried_size);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, kFirstReconnectMs);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, kLongestReconnectMs);
  return arguments;
}

}  // namespace

bool IsSafeToRepeat(std::string_view request_name) {
  const std::string_view method = absl::StripSuffix(request_name, "Request");
  const Json config = Json::parse(kRetryPolicy);
  return std::ranges::any_of(
      config["methodConfig"][0]["name"],
      [method](const Json& name) { return name["method"] == method; });
}

grpc::ChannelArguments RetryArguments() {
  return Arguments(kRetryPolicy, kMaxRetriedSize);
}

grpc::ChannelArguments BalancingArguments(OnOverload on_overload) {
  Json config = Json::parse(kRetryPolicy);
  config["loadBalancingConfig"][0]["round_robin"] = Json::object();
  config["healthCheckConfig"]["serviceName"] = "pqsign.v1.SigningService";
  if (on_overload == OnOverload::kFail) {
    config["methodConfig"][0]["retryPolicy"]["retryableStatusCodes"] =
        Json::array({"UNAVAILABLE", "CANCELLED"});
  }
  // With replicas, any request that the daemon would take is kept for a retry.
  grpc::ChannelArguments arguments = Arguments(config.dump(), kMaxRequestSize);
  for (const auto& [name, value] : kReplicaSettings) {
    arguments.SetInt(name, value);
  }
  return arguments;
}

}  // namespace pqsign
