#include "server/signing/engine.h"

#include <cstddef>
#include <memory>
#include <span>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "core/backend.h"
#include "server/keys/keyring.h"
#include "server/memory/locked_memory.h"
#include "server/memory/locked_thread.h"
#include "server/metrics/registry.h"
#include "server/signing/task.h"
#include "server/signing/worker.h"

namespace pqsign {

Engine::Engine(Keyring& keyring, LockedMemory& memory, Registry& registry,
               Backend backend, size_t cached_public_keys)
    : workshop_(std::make_unique<Workshop>(keyring, backend, cached_public_keys,
                                           registry)) {
  const auto start = [&](const char* name, Worker::Role role) {
    auto worker = std::make_unique<Worker>(*workshop_, role, registry);
    return std::make_unique<LockedThread>(
        memory, name, [worker = std::move(worker)] { worker->Run(); });
  };
  while (workers_.size() < memory.plan().workers) {
    workers_.push_back(start("worker", Worker::Role::kResidentKeys));
  }
  while (cold_workers_.size() < memory.plan().cold_workers()) {
    cold_workers_.push_back(start("cold-worker", Worker::Role::kColdKeys));
  }
}

Engine::~Engine() {
  // In this order, because the first workers hand operations to the second.
  workshop_->queue.Close();
  workers_.clear();
  workshop_->cold_queue.Close();
  cold_workers_.clear();
}

void Engine::Submit(Task& task, std::span<Operation> operations) {
  absl::InlinedVector<Operation*, 1> pending;
  pending.reserve(operations.size());
  for (Operation& operation : operations) {
    operation.task = &task;
    if (operation.status.ok()) pending.push_back(&operation);
  }
  if (pending.empty()) {
    task.Done();
    return;
  }
  task.submitted_ = Task::Clock::now();
  task.unfinished_ = pending.size();
  workshop_->queue.PushAll(task.caller_.flow(), pending);
}

}  // namespace pqsign
