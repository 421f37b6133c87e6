#include "server/memory/locked_thread.h"

#include <pthread.h>

#include <utility>

#include "absl/functional/any_invocable.h"
#include "absl/log/check.h"
#include "absl/status/status.h"
#include "core/bytes.h"
#include "server/memory/locked_memory.h"

namespace pqsign {
namespace {

thread_local bool on_locked_stack = false;

}  // namespace

LockedThread::LockedThread(LockedMemory& memory, const char* name,
                           absl::AnyInvocable<void()> body)
    : stack_(memory.TakeStack()), name_(name), body_(std::move(body)) {
  const MutableByteView stack = stack_.bytes();
  pthread_attr_t attributes;
  CHECK_EQ(pthread_attr_init(&attributes), 0);
  CHECK_EQ(pthread_attr_setstack(&attributes, stack.data(), stack.size()), 0);
  QCHECK_OK(
      absl::ErrnoToStatus(pthread_create(&thread_, &attributes, Run, this),
                          "cannot start a thread"));
  pthread_attr_destroy(&attributes);
}

LockedThread::~LockedThread() { CHECK_EQ(pthread_join(thread_, nullptr), 0); }

bool LockedThread::IsCurrent() { return on_locked_stack; }

void* LockedThread::Run(void* self) {
  auto& thread = *static_cast<LockedThread*>(self);
  pthread_setname_np(pthread_self(), thread.name_);
  on_locked_stack = true;
  thread.body_();
  return nullptr;
}

}  // namespace pqsign
