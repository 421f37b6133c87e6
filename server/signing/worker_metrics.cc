#include "server/signing/worker_metrics.h"

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "absl/log/check.h"
#include "core/algorithm.h"
#include "core/sign_report.h"
#include "server/metrics/registry.h"
#include "server/metrics/tally.h"

namespace pqsign {
namespace {

constexpr MetricName kSignDuration = {
    "pqsign_sign_duration_seconds",
    "Time from joining the queue to a finished signature."};
constexpr MetricName kSignAttempts = {
    "pqsign_sign_attempts",
    "Attempts per signature, up to and including the one that won."};
constexpr MetricName kExpectedAttempts = {
    "pqsign_sign_expected_attempts",
    "The mean number of attempts per signature, in theory."};
constexpr MetricName kRejections = {
    "pqsign_sign_rejections_total",
    "Rejected attempts, by the first check that failed."};
constexpr MetricName kHedgedSignatures = {
    "pqsign_hedged_signatures_total", "Signatures made with fresh randomness."};
constexpr MetricName kHedgedAttempts = {
    "pqsign_hedged_attempts_total",
    "Attempts of the signatures made with fresh randomness."};
constexpr MetricName kVerifications = {"pqsign_verifications_total",
                                       "Signatures checked."};
constexpr MetricName kKemOperations = {"pqsign_kem_operations_total",
                                       "Shared secrets made or recovered."};
constexpr MetricName kQueueDuration = {
    "pqsign_queue_duration_seconds",
    "Time that a signature or verification waited for its turn."};
constexpr MetricName kComputeDuration = {
    "pqsign_compute_duration_seconds", "Time that a worker spent on one turn."};
constexpr MetricName kTurnSize = {
    "pqsign_turn_size",
    "Signatures and verifications that shared one turn, and so vector lanes."};
constexpr MetricName kDropped = {
    "pqsign_dropped_operations_total",
    "Operations skipped because their call had expired or been cancelled."};
constexpr MetricName kWithheld = {
    "pqsign_withheld_signatures_total",
    "Signatures that failed the check after signing."};
constexpr MetricName kCacheLookups = {"pqsign_cache_lookups_total",
                                      "Searches for an expanded key."};

constexpr auto kAttemptBuckets =
    std::to_array<double>({1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32, 48, 64});

}  // namespace

WorkerMetrics::PerAlgorithm::PerAlgorithm(Registry& registry,
                                          std::string_view algorithm)
    : duration(registry, kSignDuration, SecondsBuckets(),
               {{"algorithm", algorithm}}),
      attempts(registry, kSignAttempts, kAttemptBuckets,
               {{"algorithm", algorithm}}),
      hedged_signatures(registry, kHedgedSignatures,
                        {{"algorithm", algorithm}}),
      hedged_attempts(registry, kHedgedAttempts, {{"algorithm", algorithm}}),
      verifications{{registry,
                     kVerifications,
                     {{"algorithm", algorithm}, {"result", "valid"}}},
                    {registry,
                     kVerifications,
                     {{"algorithm", algorithm}, {"result", "invalid"}}}} {
  for (const std::string_view reason : kRejectionNames) {
    rejections.emplace_back(
        registry, kRejections,
        Registry::Labels{{"algorithm", algorithm}, {"reason", reason}});
  }
}

void WorkerMetrics::PerAlgorithm::Flush() {
  duration.Flush();
  attempts.Flush();
  for (CounterTally& tally : rejections) tally.Flush();
  hedged_signatures.Flush();
  hedged_attempts.Flush();
  verifications.Flush();
}

WorkerMetrics::Outcomes WorkerMetrics::CacheLookups(Registry& registry,
                                                    std::string_view cache) {
  return {{registry, kCacheLookups, {{"cache", cache}, {"result", "hit"}}},
          {registry, kCacheLookups, {{"cache", cache}, {"result", "miss"}}}};
}

WorkerMetrics::WorkerMetrics(Registry& registry)
    : registry_(registry),
      signature_schemes_(Algorithms().size()),
      kems_(Algorithms().size()),
      queue_duration_(registry, kQueueDuration, SecondsBuckets()),
      compute_duration_(registry, kComputeDuration, SecondsBuckets()),
      turn_size_(registry, kTurnSize, SizeBuckets()),
      dropped_(registry, kDropped, {}),
      withheld_(registry, kWithheld, {}),
      stored_key_lookups_(CacheLookups(registry, kStoredKeyCache)),
      public_key_lookups_(CacheLookups(registry, kPublicKeyCache)) {
  CHECK_LE(Algorithms().size(), 8 * sizeof(used_));
  for (const Algorithm& algorithm : Algorithms()) {
    // A signature scheme has some fifty series, so the rare ones get theirs
    // when they are first used.
    const bool common = algorithm.status == Algorithm::Status::kProduction;
    if (algorithm.kind == Algorithm::Kind::kKem) {
      if (common) KemTalliesOf(algorithm);
      continue;
    }
    if (common) TalliesOf(algorithm);
    registry.Constant(kExpectedAttempts, {{"algorithm", algorithm.name}},
                      algorithm.mean_attempts);
  }
}

WorkerMetrics::PerAlgorithm& WorkerMetrics::TalliesOf(
    const Algorithm& algorithm) {
  used_ |= uint64_t{1} << algorithm.index;
  auto& tallies = signature_schemes_[algorithm.index];
  if (tallies == nullptr) {
    tallies = std::make_unique<PerAlgorithm>(registry_, algorithm.name);
  }
  return *tallies;
}

WorkerMetrics::Outcomes& WorkerMetrics::KemTalliesOf(
    const Algorithm& algorithm) {
  used_ |= uint64_t{1} << algorithm.index;
  auto& tallies = kems_[algorithm.index];
  if (tallies == nullptr) {
    const auto series = [&](std::string_view operation) {
      return CounterTally(
          registry_, kKemOperations,
          {{"algorithm", algorithm.name}, {"operation", operation}});
    };
    tallies = std::make_unique<Outcomes>(series("encapsulate"),
                                         series("decapsulate"));
  }
  return *tallies;
}

void WorkerMetrics::Signed(const Algorithm& algorithm, const SignReport& report,
                           bool hedged, double seconds) {
  PerAlgorithm& tallies = TalliesOf(algorithm);
  tallies.duration.Observe(seconds);
  tallies.attempts.Observe(report.attempts);
  for (size_t reason = 0; reason < report.rejections.size(); ++reason) {
    tallies.rejections[reason].Add(report.rejections[reason]);
  }
  // A caller can pick the attempts of a deterministic signature by picking the
  // message, so only the hedged ones say anything about the signer's health.
  if (hedged) {
    tallies.hedged_signatures.Add();
    tallies.hedged_attempts.Add(report.attempts);
  }
}

void WorkerMetrics::Verified(const Algorithm& algorithm, bool valid) {
  TalliesOf(algorithm).verifications.Add(valid);
}

void WorkerMetrics::Encapsulated(const Algorithm& algorithm) {
  KemTalliesOf(algorithm).yes.Add();
}

void WorkerMetrics::Decapsulated(const Algorithm& algorithm) {
  KemTalliesOf(algorithm).no.Add();
}

void WorkerMetrics::Computed(size_t jobs, double seconds) {
  compute_duration_.Observe(seconds);
  if (jobs > 0) turn_size_.Observe(static_cast<double>(jobs));
}

void WorkerMetrics::Flush() {
  for (; used_ != 0; used_ &= used_ - 1) {
    const auto index = static_cast<size_t>(std::countr_zero(used_));
    if (signature_schemes_[index]) signature_schemes_[index]->Flush();
    if (kems_[index]) kems_[index]->Flush();
  }
  queue_duration_.Flush();
  compute_duration_.Flush();
  turn_size_.Flush();
  dropped_.Flush();
  withheld_.Flush();
  stored_key_lookups_.Flush();
  public_key_lookups_.Flush();
}

}  // namespace pqsign
