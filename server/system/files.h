// Small files and private folders. What these functions create is on disk when
// they return.

#ifndef PQSIGN_SERVER_SYSTEM_FILES_H_
#define PQSIGN_SERVER_SYSTEM_FILES_H_

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/bytes.h"
#include "server/system/descriptor.h"

namespace pqsign {

// The error in errno, as "cannot VERB PATH: cause".
absl::Status Cannot(std::string_view verb, const std::filesystem::path& path);

// A new name is durable only once the folder that holds it is synced.
absl::Status SyncName(const std::filesystem::path& path);

// Does not sync. `path` is for the error.
absl::Status WriteAll(const Descriptor& file, const std::filesystem::path& path,
                      ByteView content);

// False only if nothing has that name. Something unreadable does exist.
bool Exists(const std::filesystem::path& path);

// Creates `folder`, an absolute path, and its missing parents with mode 0700.
absl::Status CreateFolders(const std::filesystem::path& folder);

// Creates `path`, an absolute path, with mode 0600. A crash leaves it whole or
// absent. Never replaces a file: that fails with AlreadyExists.
absl::Status CreateFile(const std::filesystem::path& path, ByteView content);

using ScratchFile = std::unique_ptr<FILE, int (*)(FILE*)>;

// A file in `folder`, to write and read back. It has no name, so it goes when
// it is closed or the process dies.
absl::StatusOr<ScratchFile> CreateScratchFile(
    const std::filesystem::path& folder);

// Reads with no copy on the way, and returns the part of `buffer` that was
// filled. Fails if it has no byte spare.
absl::StatusOr<MutableByteView> ReadFile(const std::filesystem::path& path,
                                         MutableByteView buffer);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_SYSTEM_FILES_H_
