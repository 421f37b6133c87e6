// A byte vector for private-key material that is on its way somewhere else.

#ifndef PQSIGN_COMMON_WIPED_BYTES_H_
#define PQSIGN_COMMON_WIPED_BYTES_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/secret.h"

namespace pqsign {

// Wipes each buffer as it is freed, so a vector that grows leaves no copy.
template <typename T>
struct WipingAllocator {
  using value_type = T;

  T* allocate(size_t count) { return std::allocator<T>().allocate(count); }

  void deallocate(T* buffer, size_t count) {
    Wipe({reinterpret_cast<uint8_t*>(buffer), count * sizeof(T)});
    std::allocator<T>().deallocate(buffer, count);
  }

  bool operator==(const WipingAllocator&) const = default;
};

// Ordinary heap: wiped, but not locked.
using WipedBytes = std::vector<uint8_t, WipingAllocator<uint8_t>>;

}  // namespace pqsign

#endif  // PQSIGN_COMMON_WIPED_BYTES_H_
