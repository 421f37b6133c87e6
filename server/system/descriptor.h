#ifndef PQSIGN_SERVER_SYSTEM_DESCRIPTOR_H_
#define PQSIGN_SERVER_SYSTEM_DESCRIPTOR_H_

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace pqsign {

// Owns a file descriptor.
class Descriptor {
 public:
  static absl::StatusOr<Descriptor> Open(const std::filesystem::path& path,
                                         int flags) {
    Descriptor file(open(path.c_str(), flags | O_CLOEXEC));
    if (file.valid()) return file;
    const int error = errno;
    return absl::ErrnoToStatus(error, "cannot open " + path.string());
  }

  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  ~Descriptor() {
    if (valid()) close(fd_);
  }

  bool valid() const { return fd_ >= 0; }
  int get() const { return fd_; }

 private:
  int fd_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_SYSTEM_DESCRIPTOR_H_
