#include "server/memory/locked_region.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "server/system/descriptor.h"

namespace pqsign {
namespace {

// The same on every architecture, and newer than the kernel headers we build
// on.
constexpr int kMemfdSecretSyscall = 447;

size_t PageSize() { return static_cast<size_t>(getpagesize()); }

}  // namespace

size_t LockedRegion::RoundUpToPages(size_t size) {
  return (size + PageSize() - 1) / PageSize() * PageSize();
}

void LockedRegion::Unmap::operator()(uint8_t* start) const {
  munmap(start, size);
}

absl::StatusOr<LockedRegion> LockedRegion::Map(size_t size, int fd) {
  constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS;
  const size_t guarded_size = size + 2 * PageSize();
  void* start = mmap(nullptr, guarded_size, PROT_NONE, kAnonymous, -1, 0);
  if (start == MAP_FAILED) return absl::ErrnoToStatus(errno, "mmap");

  LockedRegion region;
  region.mapping_ = {static_cast<uint8_t*>(start), Unmap{guarded_size}};
  uint8_t* inside = region.mapping_.get() + PageSize();
  if (mmap(inside, size, PROT_READ | PROT_WRITE,
           MAP_FIXED | (fd < 0 ? kAnonymous : MAP_SHARED), fd,
           0) == MAP_FAILED) {
    return absl::ErrnoToStatus(errno, "mmap");
  }
  if (madvise(inside, size, MADV_DONTDUMP) != 0 ||
      madvise(inside, size, MADV_DONTFORK) != 0) {
    return absl::ErrnoToStatus(errno, "madvise");
  }
  region.bytes_ = {inside, size};
  return region;
}

absl::StatusOr<LockedRegion> LockedRegion::Locked(size_t size) {
  ABSL_ASSIGN_OR_RETURN(LockedRegion region, Map(RoundUpToPages(size), -1));
  // The same as mlock, which the sanitizers would replace with nothing.
  if (mlock2(region.bytes_.data(), region.bytes_.size(), 0) != 0) {
    return absl::ErrnoToStatus(errno, "mlock");
  }
  return region;
}

absl::StatusOr<LockedRegion> LockedRegion::Secret(size_t size) {
  size = RoundUpToPages(size);
  const Descriptor file(
      static_cast<int>(syscall(kMemfdSecretSyscall, O_CLOEXEC)));
  if (!file.valid() || ftruncate(file.get(), static_cast<off_t>(size)) != 0) {
    return absl::ErrnoToStatus(errno, "memfd_secret");
  }
  ABSL_ASSIGN_OR_RETURN(LockedRegion region, Map(size, file.get()));

  // A page is charged to the user's limit when first touched, and past the
  // limit that is a SIGBUS. If the kernel does the touching, it is a short
  // read.
  ABSL_ASSIGN_OR_RETURN(const Descriptor zeros,
                        Descriptor::Open("/dev/zero", O_RDONLY));
  if (read(zeros.get(), region.bytes_.data(), size) !=
      static_cast<ssize_t>(size)) {
    return absl::ResourceExhaustedError(
        "this user's processes have used up their memfd_secret pages");
  }
  return region;
}

}  // namespace pqsign
