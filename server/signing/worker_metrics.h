// What one worker reports. Nothing shows until Flush.

#ifndef PQSIGN_SERVER_SIGNING_WORKER_METRICS_H_
#define PQSIGN_SERVER_SIGNING_WORKER_METRICS_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/algorithm.h"
#include "core/sign_report.h"
#include "server/metrics/registry.h"
#include "server/metrics/tally.h"

namespace pqsign {

inline constexpr MetricName kCacheEntries = {
    "pqsign_cache_entries", "Expanded keys that are in a cache."};
inline constexpr std::string_view kStoredKeyCache = "stored_keys";
inline constexpr std::string_view kPublicKeyCache = "public_keys";

class WorkerMetrics {
 public:
  explicit WorkerMetrics(Registry& registry);

  void Signed(const Algorithm& algorithm, const SignReport& report, bool hedged,
              double seconds);
  void Verified(const Algorithm& algorithm, bool valid);
  void Encapsulated(const Algorithm& algorithm);
  void Decapsulated(const Algorithm& algorithm);
  void Computed(size_t jobs, double seconds);
  void Waited(double seconds) { queue_duration_.Observe(seconds); }
  void Dropped() { dropped_.Add(); }
  void WithheldSignature() { withheld_.Add(); }
  void LookedUpStoredKey(bool hit) { stored_key_lookups_.Add(hit); }
  void LookedUpPublicKey(bool hit) { public_key_lookups_.Add(hit); }

  void Flush();

 private:
  // The two series of a counter of yes-or-no outcomes.
  struct Outcomes {
    void Add(bool outcome) { (outcome ? yes : no).Add(); }
    void Flush() {
      yes.Flush();
      no.Flush();
    }

    CounterTally yes;
    CounterTally no;
  };

  struct PerAlgorithm {
    PerAlgorithm(Registry& registry, std::string_view algorithm);
    void Flush();

    HistogramTally duration;
    HistogramTally attempts;
    std::vector<CounterTally> rejections;  // Indexed by Rejection.
    CounterTally hedged_signatures;
    CounterTally hedged_attempts;
    Outcomes verifications;
  };

  static Outcomes CacheLookups(Registry& registry, std::string_view cache);

  // These make the algorithm's series if need be.
  PerAlgorithm& TalliesOf(const Algorithm& algorithm);
  Outcomes& KemTalliesOf(const Algorithm& algorithm);

  Registry& registry_;
  // Indexed by Algorithm::index. Yes counts encapsulations.
  std::vector<std::unique_ptr<PerAlgorithm>> signature_schemes_;
  std::vector<std::unique_ptr<Outcomes>> kems_;
  uint64_t used_ = 0;  // A bit for each algorithm, since the last Flush.
  HistogramTally queue_duration_;
  HistogramTally compute_duration_;
  HistogramTally turn_size_;
  CounterTally dropped_;
  CounterTally withheld_;
  Outcomes stored_key_lookups_;
  Outcomes public_key_lookups_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_SIGNING_WORKER_METRICS_H_
