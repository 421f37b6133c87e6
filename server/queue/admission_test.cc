#include "server/queue/admission.h"

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <list>
#include <random>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "gtest/gtest.h"
#include "server/queue/caller.h"

namespace pqsign {
namespace {

using Tickets = std::vector<Admission::Ticket>;

// Returns whether it got anything.
bool Grab(Admission& admission, Flow flow, size_t bytes, Tickets& tickets) {
  absl::StatusOr<Admission::Ticket> ticket = admission.Admit(flow, bytes);
  if (!ticket.ok()) return false;
  tickets.push_back(*std::move(ticket));
  return true;
}

TEST(AdmissionTest, OneFloodStopsAtHalf) {
  Admission admission(1000);
  Tickets tickets;
  while (Grab(admission, {1}, 10, tickets)) {
  }
  EXPECT_EQ(admission.held(Lane::kUnary), 500);
  EXPECT_TRUE(absl::IsResourceExhausted(admission.Admit({1}, 10).status()));
  EXPECT_TRUE(admission.Admit({2}, 500).ok());
  EXPECT_TRUE(admission.Admit({1, Lane::kBulk}, 1000).ok());

  tickets.clear();
  EXPECT_EQ(admission.held(Lane::kUnary), 0);
}

TEST(AdmissionTest, NineFloodsLeaveATenth) {
  Admission admission(1000);
  Tickets tickets;
  for (uintptr_t i = 0; i < 5000; ++i) Grab(admission, {i % 9}, 1, tickets);
  EXPECT_EQ(admission.held(Lane::kUnary), 900);
  EXPECT_TRUE(admission.Admit({9}, 100).ok());
}

TEST(AdmissionTest, RandomTrafficFollowsTheRuleAndNeverExceedsTheBudget) {
  constexpr size_t kBudget = 1000;
  struct Call {
    Admission::Ticket ticket;
    uintptr_t connection;
    size_t bytes;
  };
  std::mt19937 random(1);
  Admission admission(kBudget);
  std::list<Call> calls;
  for (int step = 0; step < 50'000; ++step) {
    if (!calls.empty() && random() % 3 == 0) {
      calls.erase(std::next(calls.begin(), random() % calls.size()));
    }
    const uintptr_t connection = random() % 5;
    const size_t bytes = 1 + random() % 200;
    size_t own = 0;
    size_t total = 0;
    for (const Call& call : calls) {
      total += call.bytes;
      if (call.connection == connection) own += call.bytes;
    }
    ASSERT_EQ(admission.held(Lane::kUnary), total);
    ASSERT_LE(total, kBudget);

    auto ticket = admission.Admit({connection}, bytes);
    ASSERT_EQ(ticket.ok(), own + bytes + total <= kBudget);
    if (ticket.ok()) calls.push_back({*std::move(ticket), connection, bytes});
  }
}

}  // namespace
}  // namespace pqsign
