// One thread's private additions to shared series, so that a worker touches
// each series once for a turn rather than once for every signature.

#ifndef PQSIGN_SERVER_METRICS_TALLY_H_
#define PQSIGN_SERVER_METRICS_TALLY_H_

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "prometheus/counter.h"
#include "prometheus/histogram.h"
#include "server/metrics/registry.h"

namespace pqsign {

class CounterTally {
 public:
  CounterTally(Registry& registry, MetricName name, Registry::Labels labels)
      : series_(registry.Counter(name, labels)) {}

  void Add(uint64_t count = 1) { count_ += count; }

  void Flush() {
    if (count_ == 0) return;
    series_.Increment(static_cast<double>(std::exchange(count_, 0)));
  }

 private:
  prometheus::Counter& series_;
  uint64_t count_ = 0;
};

class HistogramTally {
 public:
  // Borrows `buckets`.
  HistogramTally(Registry& registry, MetricName name,
                 std::span<const double> buckets, Registry::Labels labels = {})
      : series_(registry.Histogram(name, buckets, labels)), buckets_(buckets) {}

  void Observe(double value) {
    counts_.resize(buckets_.size() + 1);
    ++counts_[std::ranges::lower_bound(buckets_, value) - buckets_.begin()];
    sum_ += value;
  }

  void Flush() {
    if (counts_.empty()) return;
    series_.ObserveMultiple(counts_, std::exchange(sum_, 0));
    counts_.clear();
  }

 private:
  prometheus::Histogram& series_;
  std::span<const double> buckets_;
  std::vector<double> counts_;  // Empty, or one for each bucket and infinity.
  double sum_ = 0;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_METRICS_TALLY_H_
