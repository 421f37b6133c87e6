// The one path that every use of a key takes: a fair queue, and
// workers on locked stacks that pass whatever is queued to the core together.

#ifndef PQSIGN_SERVER_SIGNING_ENGINE_H_
#define PQSIGN_SERVER_SIGNING_ENGINE_H_

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "core/backend.h"
#include "server/signing/task.h"

namespace pqsign {

class Keyring;
class LockedMemory;
class LockedThread;
class Registry;
struct Workshop;

class Engine {
 public:
  // Starts the workers of the plan of `memory`.
  Engine(Keyring& keyring, LockedMemory& memory, Registry& registry,
         Backend backend, size_t cached_public_keys);

  // Finishes what is queued.
  ~Engine();

  // Returns at once. `task`, its caller, and `operations` with all that they
  // borrow must live until task.Done() is called. Thread-safe.
  void Submit(Task& task, std::span<Operation> operations);

 private:
  std::unique_ptr<Workshop> workshop_;
  std::vector<std::unique_ptr<LockedThread>> workers_;
  std::vector<std::unique_ptr<LockedThread>> cold_workers_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_SIGNING_ENGINE_H_
