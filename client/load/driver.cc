#include "client/load/driver.h"

#include <sys/prctl.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <ctime>
#include <thread>
#include <utility>

namespace pqsign::load {
namespace {

// The longest wait before an interruption is noticed.
constexpr auto kPollInterval = std::chrono::milliseconds(100);

// How long after an open loop's end a call that was due may still be sent. With
// none, the last call would be lost whenever this process woke a little late.
constexpr auto kGrace = std::chrono::milliseconds(100);

Seconds CpuTime() {
  return Seconds(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
}

Clock::time_point After(Clock::time_point start, Seconds wait) {
  return start + std::chrono::round<Clock::duration>(wait);
}

// Call n is due at n / rate.
uint64_t CallsDueBefore(Seconds time, double rate) {
  constexpr double kRoundingError = 1e-6;
  return static_cast<uint64_t>(std::ceil(time.count() * rate - kRoundingError));
}

}  // namespace

Driver::Driver(Caller& caller, const Pace& pace,
               const std::atomic<bool>& interrupted)
    : caller_(caller), pace_(pace), interrupted_(interrupted) {
  result_.pace = pace;
}

RunResult Driver::Run() {
  const Seconds cpu_before = CpuTime();
  start_ = Clock::now();
  end_ = After(start_, pace_.duration);
  if (pace_.rate.has_value()) {
    SendOnSchedule(*pace_.rate);
  } else {
    StartCallers();
  }
  Lock lock(mutex_);
  call_ended_.wait(lock, [this] { return in_flight_ == 0; });
  result_.elapsed = Clock::now() - start_;
  result_.own_cpu = CpuTime() - cpu_before;
  result_.interrupted = interrupted_;
  return std::move(result_);
}

Counts Driver::Progress() {
  const Lock lock(mutex_);
  return progress_;
}

// From here on, each reply sends the next call.
void Driver::StartCallers() {
  for (int i = 0; i < pace_.in_flight; ++i) {
    Lock lock(mutex_);
    if (!MayCallAgain(lock)) return;
    Send(std::move(lock), Clock::now());
  }
}

bool Driver::MayCallAgain(const Lock& /*held*/) const {
  return sent_ < pace_.count && Clock::now() < end_ && !interrupted_;
}

// A call that cannot be made on time is made late, never skipped, and its wait
// counts as latency. So a stall shows in every call that it held up.
void Driver::SendOnSchedule(double rate) {
  prctl(PR_SET_TIMERSLACK, 1);  // Or each sleep would run 50 us over.
  const auto due = [&](uint64_t call) {
    return After(start_, Seconds(static_cast<double>(call) / rate));
  };
  const uint64_t planned =
      std::min(pace_.count, CallsDueBefore(pace_.duration, rate));
  if (planned == pace_.count) end_ = std::min(end_, due(planned));

  uint64_t call = 0;
  for (; call < planned && SleepUntil(due(call)); ++call) {
    Lock lock(mutex_);
    if (!AwaitRoom(lock)) break;
    result_.send_lag.Record(Clock::now() - due(call));
    Send(std::move(lock), due(call));
  }
  SleepUntil(end_);
  const uint64_t were_due =
      std::min(planned, CallsDueBefore(Clock::now() - start_, rate));
  const Lock lock(mutex_);
  result_.unsent = std::max(were_due, call) - call;
}

bool Driver::SleepUntil(Clock::time_point time) const {
  while (!interrupted_ && Clock::now() < time) {
    std::this_thread::sleep_until(std::min(time, Clock::now() + kPollInterval));
  }
  return !interrupted_;
}

bool Driver::AwaitRoom(Lock& lock) {
  while (!interrupted_ && Clock::now() < end_ + kGrace) {
    if (in_flight_ < pace_.in_flight) return true;
    call_ended_.wait_for(lock, kPollInterval);
  }
  return false;
}

void Driver::Send(Lock lock, Clock::time_point due) {
  ++sent_;
  ++in_flight_;
  lock.unlock();
  caller_.Send([this, due](const Reply& reply) { OnReply(due, reply); });
}

void Driver::OnReply(Clock::time_point due, const Reply& reply) {
  Lock lock(mutex_);
  OperationTally& tally = result_.operations[reply.operation];
  (reply.counts.items_ok > 0 ? tally.latency : tally.failed_latency)
      .Record(reply.arrival - due);
  tally.counts.Add(reply.counts);
  progress_.Add(reply.counts);
  --in_flight_;
  if (!pace_.rate.has_value() && MayCallAgain(lock)) {
    Send(std::move(lock), Clock::now());
  } else {
    call_ended_.notify_one();
  }
}

}  // namespace pqsign::load
