// What a run has counted and timed.

#ifndef PQSIGN_CLIENT_LOAD_TALLY_H_
#define PQSIGN_CLIENT_LOAD_TALLY_H_

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "client/load/settings.h"

struct hdr_histogram;

namespace pqsign::load {

// Durations of up to a day, to three significant figures.
class Histogram {
 public:
  Histogram();

  void Record(Clock::duration duration);

  int64_t count() const;
  double Microseconds(double percentile) const;

 private:
  std::unique_ptr<hdr_histogram, void (*)(hdr_histogram*)> counts_;
};

struct Percentile {
  std::string_view name;
  double value;
};

// Those that reports give.
inline constexpr std::array<Percentile, 5> kPercentiles = {
    {{"p50", 50}, {"p90", 90}, {"p99", 99}, {"p99.9", 99.9}, {"max", 100}}};

class Errors {
 public:
  struct Entry {
    uint64_t count = 0;
    std::string first_message;
  };

  void Add(absl::StatusCode code, std::string_view message, uint64_t count = 1);
  void Add(const Errors& others);

  uint64_t total() const;
  const std::map<absl::StatusCode, Entry>& by_code() const { return by_code_; }

 private:
  std::map<absl::StatusCode, Entry> by_code_;
};

// Of one call, or of many. An item is one signature, verification or key.
struct Counts {
  void Add(const Counts& others);

  uint64_t errors() const { return call_errors.total() + item_errors.total(); }

  uint64_t calls = 0;
  uint64_t items_ok = 0;
  Errors call_errors;
  Errors item_errors;    // Inside batch calls that themselves succeeded.
  uint64_t checked = 0;  // Items whose answer was checked here,
  uint64_t wrong = 0;    // and those of them whose answer was wrong.
};

struct OperationTally {
  Counts counts;
  // Apart, so that quick refusals do not flatter the daemon.
  Histogram latency;         // Calls with at least one good item.
  Histogram failed_latency;  // The others.
};

struct RunResult {
  Counts Total() const;

  double PerSecond(uint64_t count) const {
    return static_cast<double>(count) / elapsed.count();
  }

  Pace pace;
  PerOperation<OperationTally> operations;
  Seconds elapsed = {};  // Until the last reply.
  Seconds own_cpu = {};  // Of the load generator.
  bool interrupted = false;

  // Only in an open loop.
  uint64_t unsent = 0;  // Calls that were due, but never made.
  Histogram send_lag;   // How late each call was made.
};

}  // namespace pqsign::load

#endif  // PQSIGN_CLIENT_LOAD_TALLY_H_
