#include <nlohmann/json.hpp>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "client/load/report.h"

namespace pqsign::load {
namespace {

using Json = nlohmann::ordered_json;

// Null if nothing was timed.
Json ToJson(const Histogram& histogram) {
  Json json;
  if (histogram.count() == 0) return json;
  for (const auto& [name, value] : kPercentiles) {
    json[name] = histogram.Microseconds(value);
  }
  return json;
}

Json ToJson(const Errors& errors) {
  Json json = Json::object();
  for (const auto& [code, entry] : errors.by_code()) {
    json[absl::StatusCodeToString(code)] = entry.count;
  }
  return json;
}

Json ToJson(const RunResult& run, const Counts& counts) {
  return {{"calls", counts.calls},
          {"items_ok", counts.items_ok},
          {"items_per_second", run.PerSecond(counts.items_ok)},
          {"call_errors", ToJson(counts.call_errors)},
          {"item_errors", ToJson(counts.item_errors)},
          {"checked", counts.checked},
          {"wrong", counts.wrong}};
}

Json ToJson(const RunResult& run) {
  Json json = {{"rate", run.pace.rate ? Json(*run.pace.rate) : Json()},
               {"in_flight", run.pace.in_flight},
               {"seconds", run.elapsed.count()},
               {"own_cpu_seconds", run.own_cpu.count()},
               {"interrupted", run.interrupted},
               {"unsent", run.unsent},
               {"send_lag_us", ToJson(run.send_lag)},
               {"total", ToJson(run, run.Total())},
               {"operations", Json::object()}};
  for (const Operation operation : kOperations) {
    const OperationTally& tally = run.operations[operation];
    if (tally.counts.calls == 0) continue;
    Json& entry = json["operations"][kOperationNames[operation]];
    entry = ToJson(run, tally.counts);
    entry["latency_us"] = ToJson(tally.latency);
    entry["failed_latency_us"] = ToJson(tally.failed_latency);
  }
  return json;
}

Json ToJson(const Settings& settings) {
  Json mix;
  for (const Operation operation : kOperations) {
    mix[kOperationNames[operation]] = settings.mix[operation];
  }
  return {{"address", settings.daemon.address},
          {"connections", settings.connections},
          {"mix", mix},
          {"batch", settings.batch},
          {"algorithm", settings.algorithm->name},
          {"keys", settings.keys},
          {"message_sizes", settings.message_sizes}};
}

}  // namespace

std::string JsonReport(const Settings& settings,
                       std::span<const RunResult> runs) {
  Json json = {{"settings", ToJson(settings)}, {"runs", Json::array()}};
  for (const RunResult& run : runs) json["runs"].push_back(ToJson(run));
  // A socket's path need not be UTF-8.
  return json.dump(2, ' ', /*ensure_ascii=*/true,
                   Json::error_handler_t::replace) +
         "\n";
}

}  // namespace pqsign::load
