#include "client/load/tally.h"

#include <hdr/hdr_histogram.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string_view>

#include "absl/log/check.h"

namespace pqsign::load {
namespace {

constexpr std::chrono::nanoseconds kLongest = std::chrono::hours(24);
constexpr int kSignificantFigures = 3;

hdr_histogram* NewHistogram() {
  hdr_histogram* histogram = nullptr;
  CHECK_EQ(hdr_init(1, kLongest.count(), kSignificantFigures, &histogram), 0);
  return histogram;
}

}  // namespace

Histogram::Histogram() : counts_(NewHistogram(), hdr_close) {}

void Histogram::Record(Clock::duration duration) {
  // HdrHistogram drops a value that is out of range.
  hdr_record_value(
      counts_.get(),
      std::clamp<std::chrono::nanoseconds>(duration, {}, kLongest).count());
}

int64_t Histogram::count() const { return counts_->total_count; }

double Histogram::Microseconds(double percentile) const {
  const int64_t nanoseconds =
      hdr_value_at_percentile(counts_.get(), percentile);
  return static_cast<double>(nanoseconds) / 1000;
}

void Errors::Add(absl::StatusCode code, std::string_view message,
                 uint64_t count) {
  Entry& entry = by_code_[code];
  if (entry.count == 0) entry.first_message = message;
  entry.count += count;
}

void Errors::Add(const Errors& others) {
  for (const auto& [code, entry] : others.by_code_) {
    Add(code, entry.first_message, entry.count);
  }
}

uint64_t Errors::total() const {
  uint64_t sum = 0;
  for (const auto& [code, entry] : by_code_) sum += entry.count;
  return sum;
}

void Counts::Add(const Counts& others) {
  calls += others.calls;
  items_ok += others.items_ok;
  call_errors.Add(others.call_errors);
  item_errors.Add(others.item_errors);
  checked += others.checked;
  wrong += others.wrong;
}

Counts RunResult::Total() const {
  Counts total;
  for (const OperationTally& tally : operations) total.Add(tally.counts);
  return total;
}

}  // namespace pqsign::load
