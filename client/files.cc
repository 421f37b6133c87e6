#include "client/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/random/random.h"
#include "absl/strings/str_cat.h"
#include "common/status_macros.h"

namespace pqsign {
namespace {

namespace fs = std::filesystem;

// Stays in the second-level cache between being read and being hashed.
constexpr size_t kPieceSize = size_t{128} << 10;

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

absl::Status AboutFile(std::string_view path, const absl::Status& status) {
  return {status.code(), absl::StrCat(path, ": ", status.message())};
}

InputFile::InputFile(std::string path, Handle file)
    : path_(std::move(path)), file_(std::move(file)) {}

absl::StatusOr<InputFile> InputFile::Open(const std::string& path) {
  if (path == kStandardStream) {
    return InputFile("standard input", Handle(stdin, [](FILE*) { return 0; }));
  }
  Handle file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (file == nullptr) return LastError(path);
  return InputFile(path, std::move(file));
}

absl::Status InputFile::ReadPieces(
    absl::FunctionRef<absl::Status(ByteView)> consume) {
  WipedBytes buffer(kPieceSize);
  while (true) {
    const ssize_t size = read(fileno(file_.get()), buffer.data(), kPieceSize);
    if (size == 0) return absl::OkStatus();
    if (size < 0 && errno != EINTR) return LastError(path_);
    if (size > 0) {
      PQSIGN_RETURN_IF_ERROR(
          consume(ByteView(buffer).first(static_cast<size_t>(size))));
    }
  }
}

bool InputFile::IsSameFileAs(const std::string& output) const {
  struct stat in = {};
  struct stat out = {};
  return fstat(fileno(file_.get()), &in) == 0 &&
         (S_ISREG(in.st_mode) || S_ISBLK(in.st_mode)) &&
         (output == kStandardStream ? fstat(STDOUT_FILENO, &out)
                                    : stat(output.c_str(), &out)) == 0 &&
         in.st_dev == out.st_dev && in.st_ino == out.st_ino;
}

absl::StatusOr<WipedBytes> ReadSmallFile(const std::string& path) {
  PQSIGN_ASSIGN_OR_RETURN(InputFile file, InputFile::Open(path));
  WipedBytes contents;
  PQSIGN_RETURN_IF_ERROR(file.ReadPieces([&](ByteView piece) {
    if (contents.size() + piece.size() > kMaxSmallFileSize) {
      return absl::OutOfRangeError(absl::StrCat(
          path, ": over ", kMaxSmallFileSize >> 20U,
          " MiB, which is too large for a key, certificate or signature"));
    }
    contents.insert(contents.end(), piece.begin(), piece.end());
    return absl::OkStatus();
  }));
  return contents;
}

absl::Status CheckReplaceable(const std::string& path) {
  if (path == kStandardStream || IsDeviceOrPipe(path)) return absl::OkStatus();
  PQSIGN_ASSIGN_OR_RETURN(const fs::path target, Resolve(path));
  if (std::error_code missing; fs::is_directory(target, missing)) {
    return absl::ErrnoToStatus(EISDIR, path);
  }
  if (access((target.parent_path() / ".").c_str(), W_OK) != 0) {
    return LastError(path);
  }
  return absl::OkStatus();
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
  PQSIGN_ASSIGN_OR_RETURN(const fs::path target, Resolve(path));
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
