#include "server/keys/lru_cache.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "gtest/gtest.h"

namespace pqsign {
namespace {

TEST(LruCacheTest, ADroppedValueLivesExactlyAsLongAsItsUsers) {
  LruCache<int> cache(1);
  cache.Insert("a", std::make_shared<int>(1));
  LruCache<int>::Pointer held = cache.Find("a");
  const std::weak_ptr<const int> watcher = held;
  cache.Insert("b", std::make_shared<int>(2));
  EXPECT_EQ(cache.Find("a"), nullptr);
  EXPECT_EQ(*held, 1);
  held.reset();
  EXPECT_TRUE(watcher.expired());
}

TEST(LruCacheTest, AgreesWithAListInOrderOfUse) {
  using Entry = std::pair<std::string, int>;
  for (size_t capacity = 1; capacity <= 8; ++capacity) {
    std::mt19937 random(capacity);
    LruCache<int> cache(capacity);
    std::vector<Entry> model;  // The oldest first.
    for (int step = 0; step < 5000; ++step) {
      const std::string key(random() % 12 * 5, 'k');
      const auto entry = std::ranges::find(model, key, &Entry::first);
      if (random() % 2 == 0) {
        cache.Insert(key, std::make_shared<int>(step));
        if (entry != model.end()) model.erase(entry);
        model.emplace_back(key, step);
        if (model.size() > capacity) model.erase(model.begin());
      } else if (const auto found = cache.Find(key); entry == model.end()) {
        ASSERT_EQ(found, nullptr);
      } else {
        ASSERT_NE(found, nullptr);
        ASSERT_EQ(*found, entry->second);
        std::rotate(entry, entry + 1, model.end());
      }
      ASSERT_EQ(cache.size(), model.size());
    }
  }
}

TEST(LruCacheTest, ThreadsSeeOnlyTheValueOfTheirKey) {
  LruCache<std::string> cache(4);
  std::vector<std::jthread> threads(4);
  for (uint32_t seed = 0; std::jthread& thread : threads) {
    thread = std::jthread([&cache, random = std::mt19937(seed++)]() mutable {
      for (int step = 0; step < 20'000; ++step) {
        const std::string key = std::to_string(random() % 8);
        if (const auto found = cache.Find(key)) {
          ASSERT_EQ(*found, key);
        } else {
          cache.Insert(key, std::make_shared<std::string>(key));
        }
      }
    });
  }
  threads.clear();
  EXPECT_EQ(cache.size(), 4);
}

}  // namespace
}  // namespace pqsign
