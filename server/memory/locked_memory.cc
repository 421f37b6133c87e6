#include "server/memory/locked_memory.h"

#include <cstddef>
#include <memory>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "server/memory/locked_region.h"
#include "server/memory/plan.h"
#include "server/system/process.h"

namespace pqsign {

absl::StatusOr<std::unique_ptr<LockedMemory>> LockedMemory::Create(
    MemoryPlan plan) {
  auto memory = absl::WrapUnique(new LockedMemory(plan));
  if (const absl::Status status = memory->Lock(); !status.ok()) {
    return absl::ResourceExhaustedError(absl::StrFormat(
        "cannot lock memory for keys (%s). RLIMIT_MEMLOCK is %d KiB, and these "
        "settings need %d KiB. Raise it with `ulimit -l`, systemd's "
        "LimitMEMLOCK or Docker's --ulimit memlock; 8 MiB suits the defaults",
        status.message(), LockedMemoryLimit() / 1024,
        plan.locked_bytes() / 1024));
  }
  return memory;
}

absl::Status LockedMemory::Lock() {
  for (size_t i = 0; i < plan_.stacks(); ++i) {
    ABSL_ASSIGN_OR_RETURN(LockedRegion stack,
                          LockedRegion::Locked(MemoryPlan::kStackSize));
    stacks_.Add(stack.bytes());
    regions_.push_back(std::move(stack));
  }

  constexpr size_t kSlotSize = MemoryPlan::kSlotSize;
  const size_t arena_size = plan_.slots() * kSlotSize;
  absl::StatusOr<LockedRegion> arena = LockedRegion::Secret(arena_size);
  arena_kind_ = arena.ok() ? "memfd_secret" : "mlock";
  if (!arena.ok()) arena = LockedRegion::Locked(arena_size);
  if (!arena.ok()) return arena.status();
  for (size_t offset = 0; offset < arena_size; offset += kSlotSize) {
    slots_.Add(arena->bytes().subspan(offset, kSlotSize));
  }
  regions_.push_back(*std::move(arena));
  return absl::OkStatus();
}

}  // namespace pqsign
