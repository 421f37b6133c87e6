#include "client/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/random/random.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "client/signal_hold.h"
#include "common/input_file.h"

namespace pqsign {
namespace {

namespace fs = std::filesystem;

// Syncing a whole file system is many times faster than syncing a batch of
// files one by one, but it also waits for what other programs have written.
constexpr size_t kMostSyncedSingly = 16;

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

using Source = absl::FunctionRef<absl::Status(FileSink)>;

absl::Status Pour(Source source, int fd, std::string_view name) {
  return source([&](ByteView piece) { return WriteAll(fd, piece, name); });
}

// Its errors call the file `name`.
absl::Status CreateFrom(Source source, const std::string& path, mode_t mode,
                        std::string_view name, bool wait_for_disk) {
  const int fd =
      open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (fd < 0) return LastError(name);
  absl::Status status = Pour(source, fd, name);
  if (status.ok() && wait_for_disk && fdatasync(fd) != 0) {
    status = LastError(name);
  }
  if (close(fd) != 0 && status.ok()) status = LastError(name);
  if (!status.ok()) unlink(path.c_str());
  return status;
}

absl::Status Sync(const fs::path& path, std::string_view name,
                  int (*sync)(int) = fsync) {
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (fd < 0) return LastError(name);
  const absl::Cleanup closer = [fd] { close(fd); };
  return sync(fd) == 0 ? absl::OkStatus() : LastError(name);
}

bool IsDeviceOrPipe(const std::string& path, Naming naming) {
  std::error_code missing;
  return naming == Naming::kGiven && fs::is_other(path, missing);
}

// Follows a given name's links, so that a link to a file stays one.
absl::StatusOr<fs::path> Resolve(const std::string& path, Naming naming) {
  if (naming == Naming::kDerived) return fs::path(".") / path;
  std::error_code error;
  fs::path target = fs::weakly_canonical(fs::path(".") / path, error);
  if (error) return absl::ErrnoToStatus(error.value(), path);
  return target;
}

// The new contents of a file, under another name in its folder.
struct Draft {
  static absl::StatusOr<Draft> Write(const std::string& name, Naming naming,
                                     Source source) {
    ABSL_ASSIGN_OR_RETURN(const fs::path target, Resolve(name, naming));
    thread_local absl::BitGen random;
    const fs::path path =
        target.parent_path() /
        absl::StrCat(".pqsign-", absl::Hex(absl::Uniform<uint64_t>(random)));
    ABSL_RETURN_IF_ERROR(
        CreateFrom(source, path, 0666, name, /*wait_for_disk=*/false));
    return Draft{name, path, target, absl::OkStatus()};
  }

  void WaitForDisk() { status = Sync(path, name); }

  // Syncs its file system, unless that is in `synced`.
  void WaitForDisk(std::map<dev_t, absl::Status>& synced) {
    struct stat file = {};
    if (stat(path.c_str(), &file) != 0) {
      status = LastError(name);
      return;
    }
    const auto [entry, is_new] = synced.try_emplace(file.st_dev);
    if (is_new) entry->second = Sync(path, name, syncfs);
    status = entry->second;
  }

  // Renames it or, after any failure, removes it.
  absl::Status PutInPlace() {
    if (status.ok() && rename(path.c_str(), target.c_str()) != 0) {
      status = LastError(name);
    }
    if (!status.ok()) unlink(path.c_str());
    return status;
  }

  std::string name;
  fs::path path;
  fs::path target;
  absl::Status status;
};

std::optional<FileId> IdOf(const std::string& path, int standard_stream) {
  struct stat file = {};
  const int failed = path == kStandardStream ? fstat(standard_stream, &file)
                                             : stat(path.c_str(), &file);
  if (failed != 0 || (!S_ISREG(file.st_mode) && !S_ISBLK(file.st_mode))) {
    return std::nullopt;
  }
  return FileId(file.st_dev, file.st_ino);
}

}  // namespace

absl::Status CheckReplaceable(const std::string& path, Naming naming) {
  if (path == kStandardStream || IsDeviceOrPipe(path, naming))
    return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const fs::path target, Resolve(path, naming));
  std::error_code missing;
  const fs::file_status there = fs::symlink_status(target, missing);
  if (fs::is_directory(there)) return absl::ErrnoToStatus(EISDIR, path);
  if (naming == Naming::kDerived && fs::exists(there) &&
      !fs::is_regular_file(there)) {
    return absl::FailedPreconditionError(absl::StrCat(
        path,
        ": it is a link, pipe or device: remove it, or name it with --output"));
  }
  if (access((target.parent_path() / ".").c_str(), W_OK) != 0) {
    return LastError(path);
  }
  return absl::OkStatus();
}

absl::Status CheckBinaryOutput(const std::string& path, Naming naming) {
  if (path == kStandardStream && isatty(STDOUT_FILENO) != 0) {
    return absl::InvalidArgumentError(
        "the output is binary: redirect standard output, or name a file");
  }
  return CheckReplaceable(path, naming);
}

absl::Status ReplaceFile(const std::string& path, ByteView contents,
                         Naming naming) {
  return ReplaceFileFrom(
      path, [&](FileSink sink) { return sink(contents); }, naming);
}

absl::Status ReplaceFileFrom(const std::string& path, Source source,
                             Naming naming) {
  if (path == kStandardStream) {
    return Pour(source, STDOUT_FILENO, "standard output");
  }
  if (IsDeviceOrPipe(path, naming)) {
    const int fd = open(path.c_str(), O_WRONLY | O_CLOEXEC);
    if (fd < 0) return LastError(path);
    const absl::Cleanup closer = [fd] { close(fd); };
    return Pour(source, fd, path);
  }
  ABSL_ASSIGN_OR_RETURN(Draft draft, Draft::Write(path, naming, source));
  draft.WaitForDisk();
  return draft.PutInPlace();
}

void ReplaceFiles(std::span<const Replacement> files, Naming naming) {
  std::vector<const Replacement*> regular;
  for (const Replacement& file : files) {
    if (file.path == kStandardStream || IsDeviceOrPipe(file.path, naming)) {
      *file.outcome = ReplaceFile(file.path, file.contents);
    } else {
      regular.push_back(&file);
    }
  }
  const SignalHold hold;
  std::vector<std::pair<Draft, absl::Status*>> drafts;
  for (const Replacement* file : regular) {
    absl::StatusOr<Draft> draft =
        Draft::Write(file->path, naming,
                     [file](FileSink sink) { return sink(file->contents); });
    *file->outcome = draft.status();
    if (draft.ok()) drafts.emplace_back(*std::move(draft), file->outcome);
  }
  std::map<dev_t, absl::Status> synced;
  for (auto& [draft, outcome] : drafts) {
    if (drafts.size() > kMostSyncedSingly) {
      draft.WaitForDisk(synced);
    } else {
      draft.WaitForDisk();
    }
  }
  for (auto& [draft, outcome] : drafts) *outcome = draft.PutInPlace();
}

std::optional<FileId> InputId(const std::string& path) {
  return IdOf(path, STDIN_FILENO);
}

std::optional<FileId> OutputId(const std::string& path) {
  return IdOf(path, STDOUT_FILENO);
}

absl::Status SyncName(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const fs::path target, Resolve(path, Naming::kGiven));
  return Sync(target.parent_path(), path);
}

absl::Status CreateFile(const std::string& path, ByteView contents,
                        mode_t mode) {
  return CreateFrom([&](FileSink sink) { return sink(contents); }, path, mode,
                    path, /*wait_for_disk=*/true);
}

}  // namespace pqsign
