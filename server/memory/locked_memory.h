// All the memory that secrets may touch: an arena of slots for keys, and the
// stacks of the threads that use them. It is locked once, at start.

#ifndef PQSIGN_SERVER_MEMORY_LOCKED_MEMORY_H_
#define PQSIGN_SERVER_MEMORY_LOCKED_MEMORY_H_

#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/memory/block_pool.h"
#include "server/memory/locked_region.h"
#include "server/memory/plan.h"

namespace pqsign {

class LockedMemory {
 public:
  // Fails with ResourceExhausted, naming the limit that `plan` needs.
  static absl::StatusOr<std::unique_ptr<LockedMemory>> Create(MemoryPlan plan);

  // Of MemoryPlan::kSlotSize bytes.
  BlockPool::Block TakeSlot() { return slots_.Take(); }
  BlockPool::Block TakeStack() { return stacks_.Take(); }

  const MemoryPlan& plan() const { return plan_; }

  // "memfd_secret", or "mlock" if that is missing or had no room.
  std::string_view arena_kind() const { return arena_kind_; }

 private:
  explicit LockedMemory(MemoryPlan plan) : plan_(plan) {}

  absl::Status Lock();

  MemoryPlan plan_;
  std::string_view arena_kind_;
  std::vector<LockedRegion> regions_;
  BlockPool slots_;
  BlockPool stacks_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_MEMORY_LOCKED_MEMORY_H_
