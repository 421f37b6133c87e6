// The cache of callers and the rate limiter, while the rules change under them.

#include "server/access/authenticator.h"

#include <atomic>
#include <fstream>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "gtest/gtest.h"
#include "server/access/principal.h"
#include "server/access/rulebook.h"

namespace pqsign {
namespace {

TEST(AuthenticatorTest, NoThreadSeesOldRulesOrExceedsTheRate) {
  constexpr int kRate = 100;
  const std::string path = testing::TempDir() + "policy.yaml";
  Rulebook rulebook;
  std::atomic<int> in_force = 0;
  const auto load = [&](int edition) {
    std::ofstream(path) << "rules: [{name: r, socket: s, allow: sign, keys: "
                        << edition << ", rate: " << kRate << "/day}]";
    ASSERT_EQ(rulebook.Load(path), absl::OkStatus());
    in_force = edition;
  };
  load(1);

  Authenticator authenticator(rulebook, "s");
  Credentials credentials;
  credentials.listener = Listener::kGroupSocket;
  std::atomic<int> allowed = 0;
  const auto call = [&](const std::stop_token& stop) {
    for (int calls = 0; calls < kRate || !stop.stop_requested(); ++calls) {
      const int earliest = in_force;
      const auto caller = authenticator.Identify(credentials).value();
      const Grant& grant = *caller->grants.at(0);
      ASSERT_GE(std::stoi(grant.rule.keys.at(0)), earliest);
      allowed += grant.limiter->Take(RateLimiter::Clock::now());
    }
  };
  {
    std::vector<std::jthread> threads(3);
    for (std::jthread& thread : threads) thread = std::jthread(call);
    for (int edition = 2; edition <= 50; ++edition) load(edition);
  }
  EXPECT_EQ(allowed, kRate);
}

}  // namespace
}  // namespace pqsign
