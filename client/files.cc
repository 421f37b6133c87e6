#include "client/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/random/random.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "common/input_file.h"

namespace pqsign {
namespace {

namespace fs = std::filesystem;

absl::Status LastError(std::string_view path) {
  return absl::ErrnoToStatus(errno, path);
}

absl::Status WriteAll(int fd, ByteView contents, std::string_view path) {
  while (!contents.empty()) {
    const ssize_t written = write(fd, contents.data(), contents.size());
    if (written < 0 && errno != EINTR) return LastError(path);
    if (written > 0) contents = contents.subspan(static_cast<size_t>(written));
  }
  return absl::OkStatus();
}

bool IsDeviceOrPipe(const std::string& path) {
  std::error_code missing;
  return fs::is_other(path, missing);
}

// Follows links, so that a link to a file stays one.
absl::StatusOr<fs::path> Resolve(const std::string& path) {
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::path(".") / path, error);
  if (error) return absl::ErrnoToStatus(error.value(), path);
  return target;
}

}  // namespace

absl::Status CheckReplaceable(const std::string& path) {
  if (path == kStandardStream || IsDeviceOrPipe(path)) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const fs::path target, Resolve(path));
  if (std::error_code missing; fs::is_directory(target, missing)) {
    return absl::ErrnoToStatus(EISDIR, path);
  }
  if (access((target.parent_path() / ".").c_str(), W_OK) != 0) {
    return LastError(path);
  }
  return absl::OkStatus();
}

absl::Status CheckBinaryOutput(const std::string& path) {
  if (path == kStandardStream && isatty(STDOUT_FILENO) != 0) {
    return absl::InvalidArgumentError(
        "the output is binary: redirect standard output, or name a file");
  }
  return CheckReplaceable(path);
}

absl::Status ReplaceFile(const std::string& path, ByteView contents) {
  if (path == kStandardStream) {
    return WriteAll(STDOUT_FILENO, contents, "standard output");
  }
  if (IsDeviceOrPipe(path)) {
    const int fd = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (fd < 0) return LastError(path);
    const absl::Cleanup closer = [fd] { close(fd); };
    return WriteAll(fd, contents, path);
  }
  ABSL_ASSIGN_OR_RETURN(const fs::path target, Resolve(path));
  const fs::path draft =
      target.parent_path() /
      absl::StrCat(".pqsign-",
                   absl::Hex(absl::Uniform<uint64_t>(absl::BitGen())));
  if (const absl::Status status = CreateFile(draft, contents, 0666);
      !status.ok()) {
    return AboutFile(path, status);
  }
  if (rename(draft.c_str(), target.c_str()) == 0) return absl::OkStatus();
  absl::Status status = LastError(path);
  unlink(draft.c_str());
  return status;
}

absl::Status CreateFile(const std::string& path, ByteView contents,
                        mode_t mode) {
  const int fd =
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (fd < 0) return LastError(path);
  absl::Status status = WriteAll(fd, contents, path);
  if (status.ok() && fdatasync(fd) != 0) status = LastError(path);
  close(fd);
  if (!status.ok()) unlink(path.c_str());
  return status;
}

}  // namespace pqsign
