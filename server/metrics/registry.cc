#include "server/metrics/registry.h"

#include <array>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "prometheus/counter.h"
#include "prometheus/family.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/labels.h"
#include "prometheus/metric_family.h"
#include "prometheus/registry.h"

namespace pqsign {
namespace {

auto& Add(auto builder, prometheus::Registry& registry, MetricName name,
          Registry::Labels labels, const auto&... arguments) {
  prometheus::Labels owned;
  for (const auto& [label, value] : labels) owned.emplace(label, value);
  return builder.Name(name.name).Help(name.help).Register(registry).Add(
      owned, arguments...);
}

}  // namespace

std::span<const double> SecondsBuckets() {
  static constexpr std::array kBounds = {
      5e-6, 10e-6, 20e-6, 35e-6, 50e-6, 75e-6, 100e-6, 150e-6, 250e-6, 500e-6,
      1e-3, 2e-3,  5e-3,  10e-3, 25e-3, 50e-3, 0.1,    0.25,   1.0,    10.0};
  return kBounds;
}

std::span<const double> SizeBuckets() {
  static constexpr auto kBounds =
      std::to_array<double>({1, 2, 4, 8, 16, 32, 64, 128, 256, 512});
  return kBounds;
}

prometheus::Counter& Registry::Counter(MetricName name, Labels labels) {
  return Add(prometheus::BuildCounter(), series_, name, labels);
}

prometheus::Histogram& Registry::Histogram(MetricName name,
                                           std::span<const double> buckets,
                                           Labels labels) {
  return Add(prometheus::BuildHistogram(), series_, name, labels,
             std::vector(buckets.begin(), buckets.end()));
}

void Registry::Gauge(MetricName name, Labels labels,
                     std::function<double()> read) {
  gauges_.emplace_back(&Add(prometheus::BuildGauge(), series_, name, labels),
                       std::move(read));
}

void Registry::Constant(MetricName name, Labels labels, double value) {
  Gauge(name, labels, [value] { return value; });
}

std::vector<prometheus::MetricFamily> Registry::Collect() const {
  for (const auto& [gauge, read] : gauges_) gauge->Set(read());
  return series_.Collect();
}

}  // namespace pqsign
