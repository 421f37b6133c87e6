#include "server/queue/fair_queue.h"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <iterator>
#include <latch>
#include <random>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "server/queue/caller.h"

namespace pqsign {
namespace {

using ::testing::ElementsAre;

template <typename T>
std::vector<T> Take(FairQueue<T>& queue) {
  std::vector<T> turn;
  EXPECT_TRUE(queue.Take(turn));
  return turn;
}

TEST(FairQueueTest, TakesWhatIsQueuedAndWaitsForNoMore) {
  FairQueue<int> queue(8);
  queue.Push({1}, 10);
  queue.Push({2}, 20);
  EXPECT_THAT(Take(queue), ElementsAre(10, 20));
  EXPECT_EQ(queue.size(), 0);
}

TEST(FairQueueTest, ConnectionsGoRoundRobin) {
  FairQueue<int> queue(2);
  queue.PushAll({1}, std::vector{10, 11, 12, 13, 14});
  queue.Push({2}, 20);
  EXPECT_THAT(Take(queue), ElementsAre(10, 11));
  EXPECT_THAT(Take(queue), ElementsAre(20, 12));
  EXPECT_THAT(Take(queue), ElementsAre(13, 14));
}

TEST(FairQueueTest, LanesAlternateHoweverManyConnectionsOneHas) {
  FairQueue<int> queue(1);
  for (uintptr_t i = 0; i < 100; ++i) queue.Push({i, Lane::kBulk}, 0);
  queue.PushAll({0, Lane::kUnary}, std::vector{1, 2});
  for (const int expected : {0, 1, 0, 2, 0, 0}) {
    EXPECT_THAT(Take(queue), ElementsAre(expected));
  }
}

TEST(FairQueueTest, AHeavyItemTakesATurnAlone) {
  FairQueue<size_t> queue(4, [](const size_t& weight) { return weight; });
  queue.Push({1}, 1);
  queue.Push({2}, 100);
  queue.Push({3}, 2);
  EXPECT_THAT(Take(queue), ElementsAre(1));
  EXPECT_THAT(Take(queue), ElementsAre(100));
  EXPECT_THAT(Take(queue), ElementsAre(2));
}

TEST(FairQueueTest, ClosingStillHandsOutWhatIsQueued) {
  FairQueue<int> queue(1);
  queue.Push({}, 7);
  queue.Close();
  std::vector<int> turn = Take(queue);
  EXPECT_THAT(turn, ElementsAre(7));
  EXPECT_FALSE(queue.Take(turn));
}

TEST(FairQueueTest, RandomTrafficKeepsOrderAndBoundsEveryWait) {
  constexpr size_t kFlows = 6;
  constexpr size_t kTurnWeight = 5;
  struct Item {
    size_t flow;
    size_t weight;
    int serial;
  };
  for (uint32_t seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    FairQueue<Item> queue(kTurnWeight,
                          [](const Item& item) { return item.weight; });
    std::vector<std::deque<int>> model(kFlows);
    std::vector<size_t> turns_missed(kFlows);
    for (int serial = 0; serial < 2000; ++serial) {
      if (queue.size() == 0 || random() % 5 < 3) {
        const size_t flow = random() % kFlows;
        queue.Push({flow / 2, static_cast<Lane>(flow % 2)},
                   {flow, 1 + random() % 7, serial});
        model[flow].push_back(serial);
        continue;
      }
      for (size_t flow = 0; flow < kFlows; ++flow) {
        if (!model[flow].empty()) ++turns_missed[flow];
        ASSERT_LE(turns_missed[flow], kFlows);
      }
      const std::vector<Item> turn = Take(queue);
      size_t weight = 0;
      for (const Item& item : turn) {
        ASSERT_EQ(item.serial, model[item.flow].at(0));
        model[item.flow].pop_front();
        turns_missed[item.flow] = 0;
        weight += item.weight;
      }
      ASSERT_TRUE(turn.size() == 1 || (weight > 0 && weight <= kTurnWeight));
    }
  }
}

// Would hang if a burst woke only one of the sleepers.
TEST(FairQueueTest, ABurstReachesEveryWorker) {
  FairQueue<int> queue(1);
  std::latch all_busy(4);
  {
    std::vector<std::jthread> workers(4);
    for (std::jthread& worker : workers) {
      worker = std::jthread([&] {
        Take(queue);
        all_busy.arrive_and_wait();
      });
    }
    queue.PushAll({}, std::vector{1, 2, 3, 4});
  }
  EXPECT_EQ(queue.size(), 0);
}

TEST(FairQueueTest, ThreadsGetEveryItemExactlyOnce) {
  constexpr int kThreads = 4;
  constexpr int kItems = 100'000;
  FairQueue<int> queue(3);
  std::vector<int> times_taken(kItems);
  std::latch taken(kItems);
  std::vector<std::jthread> threads;
  for (int first = 0; first < kThreads; ++first) {
    threads.emplace_back([&] {
      for (std::vector<int> turn; queue.Take(turn);) {
        for (const int item : turn) ++times_taken[item];
        taken.count_down(std::ssize(turn));
      }
    });
    threads.emplace_back([&queue, first] {
      for (int item = first; item < kItems; item += kThreads) {
        queue.Push({static_cast<uintptr_t>(item % 7)}, item);
      }
    });
  }
  taken.wait();  // Before closing, which would hide a lost wake-up.
  queue.Close();
  EXPECT_THAT(times_taken, testing::Each(1));
}

}  // namespace
}  // namespace pqsign
