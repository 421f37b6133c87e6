#include "server/keys/life_cycle.h"

#include <random>

#include "gtest/gtest.h"

namespace pqsign {
namespace {

using enum KeyChange;
using enum KeyState;

TEST(LifeCycleTest, ACancelledDestructionLeavesTheVersionDisabled) {
  for (const bool whole : {false, true}) {
    KeyState state = NextState(kEnabled, kDestroy, whole);
    EXPECT_TRUE(IsScheduled(NextState(state, kEnable, whole)));
    state = NextState(state, kCancelDestruction, whole);
    EXPECT_EQ(InWords(state), "disabled");
    EXPECT_EQ(NextState(state, kEnable, whole), kEnabled);
  }
}

TEST(LifeCycleTest, AnySeriesOfChangesKeepsThePromises) {
  std::mt19937 random(1);
  KeyState state = kEnabled;
  bool singled_out = false;
  for (int step = 0; step < 10'000; ++step) {
    const auto change = static_cast<KeyChange>(random() % 4);
    const bool whole = random() % 2 == 0;
    const KeyState next = NextState(state, change, whole);
    ASSERT_EQ(NextState(next, change, whole), next) << "a retry changed it";
    ASSERT_EQ(NextState(kDestroyed, change, whole), kDestroyed);
    ASSERT_NE(next, kDestroyed);
    if (change == kDisable || change == kDestroy) {
      ASSERT_NE(next, kEnabled);
      singled_out |= !whole;
    }
    if (next == kEnabled && state != kEnabled) {
      ASSERT_EQ(change, kEnable);
      ASSERT_FALSE(whole && singled_out);
      singled_out = false;
    }
    state = next;
  }
}

}  // namespace
}  // namespace pqsign
