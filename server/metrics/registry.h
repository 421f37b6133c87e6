// The set of series that /metrics shows. Their labels are names in the code, so
// their number is bounded. docs/metrics.md lists them.

#ifndef PQSIGN_SERVER_METRICS_REGISTRY_H_
#define PQSIGN_SERVER_METRICS_REGISTRY_H_

#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "prometheus/collectable.h"
#include "prometheus/counter.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/metric_family.h"
#include "prometheus/registry.h"

namespace pqsign {

struct MetricName {
  const char* name;
  const char* help;
};

// Each owner of a queue adds a series to this.
inline constexpr MetricName kQueueDepth = {
    "pqsign_queue_depth", "Operations that are waiting for a thread."};

// From 5 microseconds to 10 seconds.
std::span<const double> SecondsBuckets();

// The powers of two from 1 to 512.
std::span<const double> SizeBuckets();

// Asking twice for a name and labels gives the same series. Add every gauge
// before the first scrape. All else is thread-safe.
class Registry : public prometheus::Collectable {
 public:
  using Labels =
      std::initializer_list<std::pair<std::string_view, std::string_view>>;

  prometheus::Counter& Counter(MetricName name, Labels labels = {});
  prometheus::Histogram& Histogram(MetricName name,
                                   std::span<const double> buckets,
                                   Labels labels = {});

  // A gauge that each scrape reads afresh, so it costs nothing in between.
  void Gauge(MetricName name, Labels labels, std::function<double()> read);
  void Constant(MetricName name, Labels labels, double value);

  std::vector<prometheus::MetricFamily> Collect() const override;

 private:
  prometheus::Registry series_;
  std::vector<std::pair<prometheus::Gauge*, std::function<double()>>> gauges_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_METRICS_REGISTRY_H_
