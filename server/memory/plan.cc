#include "server/memory/plan.h"

#include <cstddef>
#include <optional>

#include "server/memory/locked_region.h"

namespace pqsign {

MemoryPlan MemoryPlan::Fit(size_t limit, size_t cpus,
                           std::optional<size_t> chosen_workers,
                           std::optional<size_t> chosen_cached_keys) {
  MemoryPlan plan = {
      .workers = chosen_workers.value_or(cpus),
      .cached_keys = chosen_cached_keys.value_or(kDefaultCachedKeys)};
  while (plan.locked_bytes() > limit) {
    const bool spare_workers = !chosen_workers && plan.workers > 1;
    const bool spare_keys =
        !chosen_cached_keys && plan.cached_keys > kFewestCachedKeys;
    // The cache gives way first only while it takes over a third of the limit.
    const bool cache_is_large = plan.cached_keys * kSlotSize > limit / 3;
    if (spare_keys && (cache_is_large || !spare_workers)) {
      plan.cached_keys /= 2;
    } else if (spare_workers) {
      --plan.workers;
    } else {
      break;
    }
  }
  return plan;
}

size_t MemoryPlan::locked_bytes() const {
  return stacks() * LockedRegion::RoundUpToPages(kStackSize) +
         LockedRegion::RoundUpToPages(slots() * kSlotSize);
}

}  // namespace pqsign
