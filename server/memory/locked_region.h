// Pages that are never swapped, dumped or inherited, between two guard pages.

#ifndef PQSIGN_SERVER_MEMORY_LOCKED_REGION_H_
#define PQSIGN_SERVER_MEMORY_LOCKED_REGION_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/status/statusor.h"
#include "core/bytes.h"

namespace pqsign {

// Both factories round `size` up to whole pages, and fail unless every page is
// resident and locked.
class LockedRegion {
 public:
  // From mlock.
  static absl::StatusOr<LockedRegion> Locked(size_t size);

  // From memfd_secret, whose pages not even the kernel has mapped. They cannot
  // hold a stack, because the futex in pthread_join fails on them.
  static absl::StatusOr<LockedRegion> Secret(size_t size);

  static size_t RoundUpToPages(size_t size);

  MutableByteView bytes() const { return bytes_; }

 private:
  struct Unmap {
    size_t size;
    void operator()(uint8_t* start) const;
  };

  LockedRegion() = default;

  // Maps anonymous pages if `fd` is negative.
  static absl::StatusOr<LockedRegion> Map(size_t size, int fd);

  std::unique_ptr<uint8_t, Unmap> mapping_{nullptr, Unmap{0}};  // With guards.
  MutableByteView bytes_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_MEMORY_LOCKED_REGION_H_
