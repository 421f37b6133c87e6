// The log under many threads at once. tests/e2e has its records and its disks.

#include "server/audit/log.h"

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <latch>
#include <stop_token>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "formats/audit/segments.h"
#include "formats/audit/verify.h"
#include "gtest/gtest.h"
#include "server/audit/checkpoint_key.h"
#include "server/audit/journal.h"
#include "server/memory/locked_memory.h"
#include "server/memory/locked_thread.h"
#include "server/metrics/registry.h"

namespace pqsign {
namespace {

constexpr size_t kThreads = 4;
constexpr size_t kEntriesEach = 200;

// Each thread's events are named "THREAD NUMBER".
void AppendFromThreads(AuditLog& log) {
  std::latch answered(kThreads * kEntriesEach);
  const auto done = [&](const absl::Status& outcome) {
    EXPECT_EQ(outcome, absl::OkStatus());
    answered.count_down();
  };
  std::vector<std::jthread> threads(kThreads);
  for (size_t id = 0; std::jthread& thread : threads) {
    thread = std::jthread([&, id = id++] {
      for (size_t i = 0; i < kEntriesEach; ++i) {
        AuditEntry entry(absl::StrCat(id, " ", i));
        if (i % 50 == 49) {
          done(log.AppendAndSign(std::move(entry)));
        } else {
          log.Append(std::move(entry), done);
        }
        log.denials().Admit("Sign", absl::StatusCode::kUnauthenticated, false);
      }
    });
  }
  answered.wait();
}

TEST(AuditLogTest, ThreadsLoseNoRecordAndKeepTheirOrder) {
  const std::filesystem::path folder = testing::TempDir();
  const auto memory =
      LockedMemory::Create({.workers = 1, .cached_keys = 1}).value();
  CheckpointKey key(folder, *memory, Backend::Fastest());
  const auto journal =
      Journal::Open(folder / kAuditFolder, /*segment_size=*/1 << 15, key)
          .value();
  const std::array<uint8_t, kSealingKeySize> root_key = {};
  ASSERT_EQ(RunLocked(*memory, [&] { return key.Load(root_key); }),
            absl::OkStatus());
  {
    Registry registry;
    AuditLog log(*journal, std::chrono::minutes(1), *memory, registry);
    const std::jthread onlooker([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        log.observer().Set([&] { EXPECT_EQ(log.Health(), absl::OkStatus()); });
        log.observer().Set(nullptr);
        log.Flush([](const absl::Status&) {});
        EXPECT_FALSE(registry.Collect().empty());
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
    });
    AppendFromThreads(log);
  }

  const auto segments = ListSegments(folder / kAuditFolder).value();
  EXPECT_GT(segments.size(), 1);
  std::array<size_t, kThreads> seen = {};
  const auto summary = VerifyAuditLog(
      segments, {.signer = key.public_key(), .anchor = {}},
      [&](const AuditRecord& record) {
        for (size_t id = 0; id < kThreads; ++id) {
          seen[id] += record.event == absl::StrCat(id, " ", seen[id]);
        }
      });
  ASSERT_EQ(summary.status(), absl::OkStatus());
  EXPECT_EQ(summary->last_checkpoint, summary->last);
  for (const size_t count : seen) EXPECT_EQ(count, kEntriesEach);
}

}  // namespace
}  // namespace pqsign
