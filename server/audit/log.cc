#include "server/audit/log.h"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <functional>
#include <future>
#include <iterator>
#include <memory>
#include <mutex>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/log/log.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "formats/audit/entry.h"
#include "server/audit/journal.h"
#include "server/memory/locked_thread.h"
#include "server/metrics/registry.h"
#include "server/system/process.h"

namespace pqsign {
namespace {

// A checkpoint takes as much room as ten calls' records, so a busy log gets one
// this often. After a quiet spell, a record shares its sync with one.
constexpr std::chrono::seconds kCheckpointInterval(5);

constexpr int kTicksPerSecond = 4;
constexpr std::chrono::milliseconds kTick(1000 / kTicksPerSecond);

template <typename T>
void MoveAll(std::vector<T>& from, std::vector<T>& to) {
  std::ranges::move(from, std::back_inserter(to));
  from.clear();
}

}  // namespace

AuditLog::AuditLog(Journal& journal, std::chrono::seconds timeout,
                   LockedMemory& memory, Registry& registry)
    : journal_(journal),
      timeout_(timeout),
      commit_duration_(registry.Histogram(
          {"pqsign_audit_commit_duration_seconds",
           "Time to chain, write and sync one group of records."},
          SecondsBuckets())),
      commit_size_(registry.Histogram(
          {"pqsign_audit_commit_size", "Records that shared one sync."},
          SizeBuckets())),
      last_seq_(journal.segment().head().seq),
      writer_(std::make_unique<LockedThread>(memory, "audit-writer",
                                             [this] { Write(); })),
      watcher_([this] { Watch(); }) {
  Export(registry);
}

AuditLog::~AuditLog() {
  if (std::optional<AuditEntry> summary = denials_.Summarise()) {
    Append(*std::move(summary), [](const absl::Status&) {});
  }
  AppendAndSign(AuditEntry("stop")).IgnoreError();  // Settle has logged it.
  {
    const Lock lock(mutex_);
    stopping_ = true;
  }
  wake_writer_.notify_one();
  wake_watcher_.notify_one();
  watcher_.join();
  writer_.reset();
}

void AuditLog::Append(AuditEntry entry, Done done) {
  Enqueue(std::move(entry), std::move(done), /*sign_now=*/false);
}

absl::Status AuditLog::AppendAndSign(AuditEntry entry) {
  std::promise<absl::Status> promise;
  std::future<absl::Status> outcome = promise.get_future();
  Enqueue(
      std::move(entry),
      [promise = std::move(promise)](absl::Status status) mutable {
        promise.set_value(std::move(status));
      },
      /*sign_now=*/true);
  return outcome.get();
}

void AuditLog::Enqueue(AuditEntry entry, Done done, bool sign_now) {
  Lock lock(mutex_);
  queued_.push_back(std::move(entry));
  owes_checkpoint_ = true;
  if (sign_now) next_checkpoint_ = {};
  Await(std::move(lock), std::move(done));
}

void AuditLog::Flush(Done done) { Await(Lock(mutex_), std::move(done)); }

void AuditLog::Await(Lock lock, Done done) {
  if (absl::Status health = health_; !health.ok()) {
    lock.unlock();
    done(std::move(health));
    return;
  }
  waiting_.push_back(std::move(done));
  lock.unlock();
  wake_writer_.notify_one();
}

absl::Status AuditLog::Health() const {
  if (healthy_) return absl::OkStatus();
  const Lock lock(mutex_);
  return health_;
}

bool AuditLog::CheckpointIsDue() const {
  return owes_checkpoint_ && Clock::now() >= next_checkpoint_;
}

void AuditLog::Write() {
  PreemptOnWaking(true);  // A sync sleeps several times, and replies wait.
  std::vector<AuditEntry> entries;  // Those of a failed commit stay in it.
  bool sign = false;
  Lock lock(mutex_);
  for (bool last = false; !last;) {
    wake_writer_.wait(
        lock, [this] { return !waiting_.empty() || nudged_ || stopping_; });
    last = stopping_;
    nudged_ = false;
    MoveAll(queued_, entries);
    MoveAll(waiting_, committing_);
    const Clock::time_point began = commit_began_.emplace(Clock::now());
    if (CheckpointIsDue()) {
      sign = true;
      owes_checkpoint_ = false;
      next_checkpoint_ = began + kCheckpointInterval;
    }
    lock.unlock();

    const absl::Status outcome = journal_.Commit(entries, sign);
    if (outcome.ok() && !entries.empty()) {
      commit_duration_.Observe(
          std::chrono::duration<double>(Clock::now() - began).count());
      commit_size_.Observe(static_cast<double>(entries.size()));
    }
    if (outcome.ok()) {
      last_seq_ = journal_.segment().head().seq;
      entries.clear();
      sign = false;
    }

    lock.lock();
    commit_began_.reset();
    nudged_ |= outcome.ok() && !queued_.empty();
    Settle(lock, outcome);
  }
  LOG_IF(ERROR, !entries.empty())
      << entries.size() << " audit records were never written";
}

void AuditLog::Watch() {
  pthread_setname_np(pthread_self(), "audit-watcher");
  Lock lock(mutex_);
  for (int tick = 1;
       !wake_watcher_.wait_for(lock, kTick, [this] { return stopping_; });
       tick = (tick + 1) % kTicksPerSecond) {
    if (commit_began_ && Clock::now() - *commit_began_ > timeout_) {
      Settle(lock,
             absl::UnavailableError(absl::StrCat(
                 "the disk has not answered for ", timeout_.count(), " s")));
    }
    // A summary earns no checkpoint, which would be many times its size.
    if (tick == 0 && health_.ok()) {
      if (std::optional<AuditEntry> summary = denials_.Summarise()) {
        queued_.push_back(*std::move(summary));
      }
    }
    if (!health_.ok() || !queued_.empty() || CheckpointIsDue()) {
      nudged_ = true;
      wake_writer_.notify_one();
    }
  }
}

void AuditLog::Settle(Lock& lock, const absl::Status& outcome) {
  std::vector<Done> answered = std::exchange(committing_, {});
  health_ = absl::OkStatus();
  if (!outcome.ok()) {
    MoveAll(waiting_, answered);
    health_ = absl::UnavailableError(
        absl::StrCat("the audit log cannot be written: ", outcome.message()));
  }
  const absl::Status health = health_;
  const bool changed = healthy_.exchange(health.ok()) != health.ok();
  lock.unlock();

  if (changed) {
    LOG_IF(ERROR, !health.ok()) << "Not serving: " << health.message();
    LOG_IF(INFO, health.ok()) << "The audit log can be written again";
    observer_.Notify();
  }
  for (Done& done : answered) done(health);
  lock.lock();
}

void AuditLog::Export(Registry& registry) {
  registry.Gauge({"pqsign_audit_healthy", "1 while records can be written."},
                 {}, [this] { return healthy_ ? 1 : 0; });
  registry.Gauge(
      {"pqsign_audit_last_record", "The number of the last record on disk."},
      {}, [this] { return static_cast<double>(last_seq_); });
  registry.Gauge(
      {"pqsign_audit_free_bytes", "Room left on the audit log's disk."}, {},
      [this] {
        std::error_code error;
        const auto space = std::filesystem::space(journal_.folder(), error);
        return error ? 0 : static_cast<double>(space.available);
      });
}

}  // namespace pqsign
