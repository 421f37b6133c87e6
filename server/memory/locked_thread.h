// Threads that may touch secrets, because their stacks are locked.

#ifndef PQSIGN_SERVER_MEMORY_LOCKED_THREAD_H_
#define PQSIGN_SERVER_MEMORY_LOCKED_THREAD_H_

#include <pthread.h>

#include <optional>
#include <utility>

#include "absl/functional/any_invocable.h"
#include "server/memory/block_pool.h"
#include "server/memory/locked_memory.h"

namespace pqsign {

class LockedThread {
 public:
  // Runs `body` on one of the stacks of `memory`. `name` shows in ps and perf,
  // and has at most 15 characters.
  LockedThread(LockedMemory& memory, const char* name,
               absl::AnyInvocable<void()> body);
  LockedThread(const LockedThread&) = delete;
  LockedThread& operator=(const LockedThread&) = delete;

  // Waits for `body` to return, and wipes the stack.
  ~LockedThread();

  // Whether the calling thread is one of these.
  static bool IsCurrent();

 private:
  static void* Run(void* self);

  BlockPool::Block stack_;
  const char* name_;
  absl::AnyInvocable<void()> body_;
  pthread_t thread_ = {};
};

// Runs `function` on a LockedThread, waits for it, and returns its result.
template <typename Function>
auto RunLocked(LockedMemory& memory, Function function) {
  std::optional<decltype(function())> result;
  {
    const LockedThread thread(memory, "locked",
                              [&] { result.emplace(function()); });
  }
  return *std::move(result);  // NOLINT(bugprone-unchecked-optional-access)
}

}  // namespace pqsign

#endif  // PQSIGN_SERVER_MEMORY_LOCKED_THREAD_H_
