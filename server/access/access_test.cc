#include <chrono>

#include "gtest/gtest.h"
#include "server/access/methods.h"
#include "server/access/rate_limiter.h"

namespace pqsign {
namespace {

TEST(Methods, OneWithNoRowStopsTheDaemon) {
  EXPECT_EQ(MethodNamed("Sign").permission, Permission::kSign);
  EXPECT_DEATH(MethodNamed("ExportKey"), "ExportKey has no row");
}

TEST(RateLimiter, StartsFullRefillsEvenlyAndSavesNoMoreThanAPeriod) {
  RateLimiter limiter({.count = 6, .period = std::chrono::minutes(1)});
  const auto taken_at = [&](int second) {
    const RateLimiter::Clock::time_point now{std::chrono::seconds(second)};
    int taken = 0;
    while (limiter.Take(now)) ++taken;
    return taken;
  };
  EXPECT_EQ(taken_at(0), 6);
  EXPECT_EQ(taken_at(9), 0);
  EXPECT_EQ(taken_at(10), 1);
  EXPECT_EQ(taken_at(35), 2);
  EXPECT_EQ(taken_at(9999), 6);
}

}  // namespace
}  // namespace pqsign
