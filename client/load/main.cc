// The command line of pqsign-load.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "client/flags.h"
#include "client/load/plan.h"
#include "client/load/settings.h"
#include "client/program.h"
#include "common/command_line.h"
#include "common/limits.h"
#include "core/algorithm.h"

namespace pqsign::load {
namespace {

constexpr int kMaxInFlight = 65536;
constexpr size_t kMaxBytesInFlight = size_t{1} << 30;

class CommandLine {
 public:
  CommandLine() {
    app_.footer(
        "It makes keys in the daemon, and they stay: use a daemon for tests.\n"
        "Exit status: 0 after a test, 1 if an answer was wrong, 2 on an error "
        "or if no call succeeded.");
    app_.option_defaults()->always_capture_default();
    AddWorkloadFlags();
    AddPaceFlags();
    app_.option_defaults()->group("Output");
    app_.add_flag("--json", plan_.json, "Print JSON in place of text");
    app_.add_option("--sweep", plan_.sweep_page,
                    "Plot the runs on an HTML page; without --concurrency or "
                    "--rate, runs 1 to 128 callers")
        ->type_name("PAGE");
    AddConnectionFlags(app_, plan_.settings.daemon);
    app_.option_defaults()->group("Connection");
    AddNumber("--connections", plan_.settings.connections, WholeNumber(1, 1024),
              "Calls take them in turn");
  }

  Outcome Run(int argc, char** argv) {
    ABSL_ASSIGN_OR_RETURN(const bool proceed, ParseFlags(app_, argc, argv));
    if (!proceed) return Verdict::kSuccess;
    Settings& settings = plan_.settings;
    ABSL_ASSIGN_OR_RETURN(settings.mix, ParseMix(mix_));
    ABSL_ASSIGN_OR_RETURN(settings.algorithm, FindAlgorithm(algorithm_));
    PlanRuns();
    ABSL_RETURN_IF_ERROR(CheckSizes());
    return Execute(plan_);
  }

 private:
  template <typename Number>
  CLI::Option* AddNumber(const std::string& name, Number& value,
                         const CLI::Validator& range, const std::string& help) {
    return app_.add_option(name, value, help)->type_name("N")->transform(range);
  }

  void AddWorkloadFlags() {
    app_.option_defaults()->group("Workload");
    Settings& settings = plan_.settings;
    app_.add_option("--operation", mix_,
                    "sign, verify, keygen, or a mix such as sign=9,verify=1")
        ->type_name("MIX");
    AddNumber("--batch", settings.batch, WholeNumber(0, kMaxBatchSize),
              "Items in each sign or verify call; 0 is unary");
    app_.add_option("--algorithm", algorithm_, "Of the keys")->type_name("ALG");
    AddNumber("--keys", settings.keys, WholeNumber(1, 100'000),
              "Items take them in turn");
    app_.add_option("--key-prefix", settings.key_prefix,
                    "Starts the names of the keys")
        ->check(Ascii());
    AddNumber("--message-size", settings.message_sizes,
              WholeNumber(0, kMaxMessageSize),
              "In bytes; items take a list in turn")
        ->delimiter(',');
    AddNumber("--check-percent", settings.check_percent, Between(0, 100),
              "The share of signatures to verify here");
  }

  void AddPaceFlags() {
    app_.option_defaults()->group("Pace");
    CLI::Option* callers =
        AddNumber("--concurrency", callers_, WholeNumber(1, kMaxInFlight),
                  "Closed loop with this many callers; a list gives a run each")
            ->delimiter(',');
    CLI::Option* rate =
        AddNumber("--rate", rates_, Between(0.01, 1e7),
                  "Open loop at this many calls a second; a list gives a run "
                  "each")
            ->delimiter(',')
            ->default_str("")
            ->excludes(callers);
    AddNumber(
        "--max-in-flight", pace_.in_flight, WholeNumber(1, kMaxInFlight),
        "Past this, an open loop's calls wait, and that counts as latency")
        ->needs(rate);
    AddSecondsFlag(app_, "--duration", pace_.duration, 0.01, "Of each run");
    AddNumber("--count", pace_.count, WholeNumber(1, 1'000'000'000'000),
              "End each run after this many calls; there is then no default "
              "duration or warm-up")
        ->default_str("");
    AddSecondsFlag(app_, "--warm-up", plan_.warm_up, 0,
                   "Before each run, and never longer than it; not reported");
  }

  void PlanRuns() {
    if (Given("--count") && !Given("--duration")) {
      pace_.duration = std::chrono::hours(24);
    }
    if (Given("--count") && !Given("--warm-up")) plan_.warm_up = {};
    if (Given("--sweep") && !Given("--concurrency")) {
      callers_ = {1, 2, 4, 8, 16, 32, 64, 128};
    }
    for (const double rate : rates_) {
      plan_.runs.emplace_back(pace_).rate = rate;
    }
    if (!rates_.empty()) return;
    for (const int callers : callers_) {
      plan_.runs.emplace_back(pace_).in_flight = callers;
    }
  }

  absl::Status CheckSizes() const {
    const size_t request = std::ranges::max(plan_.settings.message_sizes) *
                           std::max(plan_.settings.batch, 1);
    if (request > kMaxMessageSize) {
      return absl::InvalidArgumentError(
          "--batch times --message-size is over a request's 16 MiB");
    }
    for (const Pace& run : plan_.runs) {
      if (request * run.in_flight <= kMaxBytesInFlight) continue;
      return absl::InvalidArgumentError(
          "the messages in flight would take over 1 GiB: lower --concurrency "
          "or --max-in-flight");
    }
    return absl::OkStatus();
  }

  bool Given(const std::string& flag) const { return app_.count(flag) > 0; }

  CLI::App app_{"Measures pqsignd's throughput and latency.", "pqsign-load"};
  Plan plan_;
  std::string mix_ = "sign";
  std::string algorithm_{DefaultAlgorithm().name};
  std::vector<int> callers_ = {32};
  std::vector<double> rates_;
  Pace pace_ = {
      .rate = {}, .in_flight = kMaxCallsPerConnection, .duration = Seconds(10)};
};

}  // namespace
}  // namespace pqsign::load

int main(int argc, char** argv) {
  return pqsign::RunProgram(
      [&] { return pqsign::load::CommandLine().Run(argc, argv); });
}
