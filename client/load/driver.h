// Decides when each call of a run is sent, and times it.

#ifndef PQSIGN_CLIENT_LOAD_DRIVER_H_
#define PQSIGN_CLIENT_LOAD_DRIVER_H_

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "client/load/caller.h"
#include "client/load/settings.h"
#include "client/load/tally.h"

namespace pqsign::load {

// One run.
class Driver {
 public:
  // Setting `interrupted`, as a signal handler may, ends the run early.
  Driver(Caller& caller, const Pace& pace,
         const std::atomic<bool>& interrupted);

  // Call it once. It returns when every call that it sent has ended.
  RunResult Run();

  // The counts so far, for any thread.
  Counts Progress();

 private:
  using Lock = std::unique_lock<std::mutex>;

  // The closed loop.
  void StartCallers();
  bool MayCallAgain(const Lock& held) const;

  // The open loop. Its two waits return false if the run is over.
  void SendOnSchedule(double rate);
  bool SleepUntil(Clock::time_point time) const;
  bool AwaitRoom(Lock& lock);

  // Takes over `lock`. The call's latency counts from `due`.
  void Send(Lock lock, Clock::time_point due);
  void OnReply(Clock::time_point due, const Reply& reply);

  Caller& caller_;
  const Pace pace_;
  const std::atomic<bool>& interrupted_;
  Clock::time_point start_;
  Clock::time_point end_;

  std::mutex mutex_;  // Guards all below.
  std::condition_variable call_ended_;
  uint64_t sent_ = 0;
  int in_flight_ = 0;
  RunResult result_;
  Counts progress_;
};

}  // namespace pqsign::load

#endif  // PQSIGN_CLIENT_LOAD_DRIVER_H_
