#include "server/system/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/bytes.h"
#include "server/system/descriptor.h"

namespace pqsign {

namespace fs = std::filesystem;

absl::Status Cannot(std::string_view verb, const fs::path& path) {
  const int error = errno;
  return absl::ErrnoToStatus(error,
                             absl::StrCat("cannot ", verb, " ", path.string()));
}

absl::Status SyncName(const fs::path& path) {
  ABSL_ASSIGN_OR_RETURN(const Descriptor folder,
                        Descriptor::Open(path.parent_path(), O_RDONLY));
  return fsync(folder.get()) == 0 ? absl::OkStatus() : Cannot("sync", path);
}

absl::Status WriteAll(const Descriptor& file, const fs::path& path,
                      ByteView content) {
  while (!content.empty()) {
    const ssize_t count = write(file.get(), content.data(), content.size());
    if (count < 0) return Cannot("write", path);
    content = content.subspan(static_cast<size_t>(count));
  }
  return absl::OkStatus();
}

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return fs::symlink_status(path, ignored).type() != fs::file_type::not_found;
}

absl::Status CreateFolders(const fs::path& folder) {
  fs::path path;
  for (const fs::path& part : folder) {
    path /= part;
    if (Exists(path)) continue;
    if (mkdir(path.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
      return Cannot("create", path);
    }
    ABSL_RETURN_IF_ERROR(SyncName(path));
  }
  return absl::OkStatus();
}

absl::Status CreateFile(const fs::path& path, ByteView content) {
  ABSL_RETURN_IF_ERROR(CreateFolders(path.parent_path()));
  std::string draft = path.string() + ".draft-XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file.valid()) return Cannot("create", path);
  absl::Cleanup remove_draft = [&draft] { unlink(draft.c_str()); };

  ABSL_RETURN_IF_ERROR(WriteAll(file, path, content));
  if (fsync(file.get()) != 0) return Cannot("sync", path);
  if (link(draft.c_str(), path.c_str()) != 0) return Cannot("create", path);
  std::move(remove_draft).Invoke();
  return SyncName(path);
}

absl::StatusOr<ScratchFile> CreateScratchFile(const fs::path& folder) {
  std::string name = folder / "scratch-XXXXXX";
  const int fd = mkostemp(name.data(), O_CLOEXEC);
  if (fd < 0) return Cannot("create a file in", folder);
  unlink(name.c_str());
  ScratchFile file(fdopen(fd, "w+b"), std::fclose);
  if (file != nullptr) return file;
  close(fd);
  return absl::ResourceExhaustedError("out of memory");
}

absl::StatusOr<MutableByteView> ReadFile(const fs::path& path,
                                         MutableByteView buffer) {
  ABSL_ASSIGN_OR_RETURN(const Descriptor file,
                        Descriptor::Open(path, O_RDONLY));
  for (size_t size = 0; size < buffer.size();) {
    const ssize_t count = read(file.get(), &buffer[size], buffer.size() - size);
    if (count < 0) return Cannot("read", path);
    if (count == 0) return buffer.first(size);
    size += static_cast<size_t>(count);
  }
  return absl::InvalidArgumentError(
      absl::StrCat(path.string(), " is too large: it must be under ",
                   buffer.size(), " bytes"));
}

}  // namespace pqsign
