// Settings of the whole process.

#ifndef PQSIGN_SERVER_SYSTEM_PROCESS_H_
#define PQSIGN_SERVER_SYSTEM_PROCESS_H_

#include <cstddef>

#include "absl/status/status.h"
#include "absl/time/time.h"

namespace pqsign {

// Forbids core dumps, and tracing by the process's own user. Makes new files
// and sockets private, and holds SIGTERM and SIGINT for WaitForStopSignal. Call
// it before any thread starts.
absl::Status HardenProcess();

// Returns false if none came within `timeout`.
bool WaitForStopSignal(absl::Duration timeout);

// Raises the soft limit on open files to the hard one, so that connections up
// to the stated limit cannot leave the store without a descriptor.
void RaiseFileLimit();

// Whether the calling thread, and those that it starts later, take the CPU from
// a running thread when they wake. A policy other than the default is left as
// it is.
void PreemptOnWaking(bool preempt);

// The CPUs that this process may run on.
size_t UsableCpus();

// RLIMIT_MEMLOCK, in bytes.
size_t LockedMemoryLimit();

}  // namespace pqsign

#endif  // PQSIGN_SERVER_SYSTEM_PROCESS_H_
