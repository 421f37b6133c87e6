// Tickets travel with their work: one thread takes them, and another ends them.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <thread>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "server/queue/admission.h"
#include "server/queue/caller.h"
#include "server/queue/fair_queue.h"

namespace pqsign {
namespace {

TEST(AdmissionThreadsTest, TheBudgetHoldsAndAllOfItComesBack) {
  constexpr size_t kBudget = 100;
  constexpr size_t kCallsEach = 500;
  Admission admission(kBudget);
  FairQueue<Admission::Ticket> queue(4);
  std::atomic<size_t> served = 0;

  const auto serve = [&] {
    for (std::vector<Admission::Ticket> turn; queue.Take(turn);) {
      EXPECT_LE(admission.held(Lane::kUnary), kBudget);
      served += turn.size();
    }
  };
  const auto call = [&](uintptr_t connection) {
    const Flow flow = {connection, Lane::kUnary};
    for (size_t admitted = 0; admitted < kCallsEach;) {
      if (auto ticket = admission.Admit(flow, 7); ticket.ok()) {
        queue.Push(flow, *std::move(ticket));
        ++admitted;
      } else {
        std::this_thread::yield();
      }
    }
  };
  {
    const std::jthread workers[] = {std::jthread(serve), std::jthread(serve)};
    {
      const std::jthread callers[] = {
          std::jthread(call, 1), std::jthread(call, 1), std::jthread(call, 2)};
    }
    queue.Close();
  }
  EXPECT_EQ(served, 3 * kCallsEach);
  EXPECT_EQ(admission.held(Lane::kUnary), 0);
}

}  // namespace
}  // namespace pqsign
