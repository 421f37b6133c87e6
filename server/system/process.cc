#include "server/system/process.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <thread>

#include "absl/status/status.h"

namespace pqsign {
namespace {

sigset_t StopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  return signals;
}

}  // namespace

absl::Status HardenProcess() {
  const rlimit no_core = {0, 0};
  if (prctl(PR_SET_DUMPABLE, 0) != 0 || setrlimit(RLIMIT_CORE, &no_core) != 0) {
    return absl::ErrnoToStatus(errno, "cannot forbid tracing and core dumps");
  }
  umask(S_IRWXG | S_IRWXO);

  // A write that fails is an error to report, not a reason to die.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // It asks a daemon to reload, which this one does unasked.
  std::signal(SIGHUP, SIG_IGN);
  const sigset_t stop = StopSignals();
  return absl::ErrnoToStatus(pthread_sigmask(SIG_BLOCK, &stop, nullptr),
                             "cannot block signals");
}

bool WaitForStopSignal(absl::Duration timeout) {
  const sigset_t stop = StopSignals();
  const timespec limit = absl::ToTimespec(timeout);
  return sigtimedwait(&stop, nullptr, &limit) > 0;
}

void RaiseFileLimit() {
  rlimit limit = {0, 0};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void PreemptOnWaking(bool preempt) {
  const int policy = sched_getscheduler(0);
  if (policy != SCHED_OTHER && policy != SCHED_BATCH) return;
  const sched_param none = {};
  sched_setscheduler(0, preempt ? SCHED_OTHER : SCHED_BATCH, &none);
}

size_t UsableCpus() {
  cpu_set_t cpus;
  // Fails only if the machine has more CPUs than the set can name.
  return sched_getaffinity(0, sizeof(cpus), &cpus) == 0
             ? CPU_COUNT(&cpus)
             : std::thread::hardware_concurrency();
}

size_t LockedMemoryLimit() {
  rlimit limit = {0, 0};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  return limit.rlim_cur;
}

}  // namespace pqsign
