#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>

#include "core/keys.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "server/memory/block_pool.h"
#include "server/memory/locked_memory.h"
#include "server/memory/locked_region.h"
#include "server/memory/locked_thread.h"
#include "server/memory/plan.h"

namespace pqsign {
namespace {

constexpr size_t kMiB = size_t{1} << 20;

TEST(MemoryPlanTest, EightMiBKeepsTheWholeCache) {
  for (const size_t cpus : {1, 2, 8, 64, 1024}) {
    const MemoryPlan plan = MemoryPlan::Fit(8 * kMiB, cpus, {}, {});
    EXPECT_EQ(plan.workers, std::min<size_t>(cpus, 12));
    EXPECT_EQ(plan.cached_keys, MemoryPlan::kDefaultCachedKeys);
  }
}

TEST(MemoryPlanTest, FitsWheneverItCanAndKeepsWhatWasChosen) {
  std::mt19937 random(1);
  const auto maybe = [&](size_t most) -> std::optional<size_t> {
    if (random() % 2 == 0) return std::nullopt;
    return 1 + random() % most;
  };
  for (int round = 0; round < 5000; ++round) {
    const size_t limit = random() % (16 * kMiB);
    const std::optional<size_t> workers = maybe(32);
    const std::optional<size_t> keys = maybe(4000);
    const MemoryPlan plan =
        MemoryPlan::Fit(limit, 1 + random() % 64, workers, keys);
    const MemoryPlan least = {workers.value_or(1),
                              keys.value_or(MemoryPlan::kFewestCachedKeys)};
    ASSERT_LE(plan.locked_bytes(), std::max(limit, least.locked_bytes()));
    ASSERT_GE(plan.workers, least.workers);
    ASSERT_GE(plan.cached_keys, least.cached_keys);
    ASSERT_EQ(plan.workers, workers.value_or(plan.workers));
    ASSERT_EQ(plan.cached_keys, keys.value_or(plan.cached_keys));
  }
}

TEST(BlockPoolTest, WipesABlockWhenItComesBack) {
  std::array<uint8_t, 64> bytes = {};
  BlockPool pool;
  pool.Add(bytes);
  {
    const BlockPool::Block block = pool.Take();
    std::ranges::fill(block.bytes(), 0xAA);
    EXPECT_THAT(bytes, testing::Each(0xAA));
  }
  EXPECT_THAT(bytes, testing::Each(0));
  EXPECT_EQ(pool.Take().bytes().data(), bytes.data());
}

TEST(LockedRegionDeathTest, FaultsJustOutsideEachEnd) {
  const auto overrun = [](bool above) {
    const auto region = LockedRegion::Locked(1);
    if (!region.ok()) return;
    volatile uint8_t* start = region->bytes().data();
    *(above ? start + region->bytes().size() : start - 1) = 1;
  };
  EXPECT_DEATH(overrun(true), "");
  EXPECT_DEATH(overrun(false), "");
}

TEST(LockedThreadTest, RunsOnALockedStackThatIsThenWiped) {
  const auto memory = LockedMemory::Create({.workers = 1, .cached_keys = 1});
  ASSERT_TRUE(memory.ok()) << memory.status();
  EXPECT_FALSE(LockedThread::IsCurrent());
  const void* frame = RunLocked(**memory, [] {
    EXPECT_TRUE(LockedThread::IsCurrent());
    return __builtin_frame_address(0);
  });

  const BlockPool::Block stack = (*memory)->TakeStack();  // The same one again.
  EXPECT_GT(frame, &stack.bytes().front() + kCoreStackSize);
  EXPECT_LT(frame, &stack.bytes().back());
  EXPECT_EQ(std::ranges::count(stack.bytes(), 0), stack.bytes().size());
}

}  // namespace
}  // namespace pqsign
