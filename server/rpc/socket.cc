#include "server/rpc/socket.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "server/system/descriptor.h"
#include "server/system/files.h"

namespace pqsign {
namespace {

absl::Status Share(const std::filesystem::path& path, gid_t group,
                   mode_t mode) {
  if (lchown(path.c_str(), static_cast<uid_t>(-1), group) == 0 &&
      chmod(path.c_str(), mode) == 0) {
    return absl::OkStatus();
  }
  return absl::ErrnoToStatus(
      errno, absl::StrCat("cannot give ", path.string(), " to group ", group,
                          ", which the daemon's user must be in"));
}

}  // namespace

absl::Status PrepareGroupFolder(const std::filesystem::path& folder,
                                gid_t group) {
  if (Exists(folder)) return absl::OkStatus();
  const absl::Status made = CreateFolders(folder);
  return made.ok() ? Share(folder, group, 0710) : made;
}

absl::Status OpenSocketToGroup(const std::filesystem::path& path, gid_t group) {
  return Share(path, group, 0660);
}

absl::Status PrepareSocket(const std::filesystem::path& path) {
  const auto refuse = [&](std::string_view cause) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot listen on ", path.string(), ": ", cause,
                     ". Choose another path"));
  };
  sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = {}};
  if (path.native().size() >= sizeof(address.sun_path)) {
    return refuse(absl::StrCat("a socket's path must be under ",
                               sizeof(address.sun_path), " bytes"));
  }
  if (!Exists(path)) return CreateFolders(path.parent_path());

  std::error_code error;
  if (!std::filesystem::is_socket(path, error)) {
    return refuse(error ? error.message() : "it exists, and is not a socket");
  }
  path.native().copy(address.sun_path, path.native().size());
  const Descriptor probe(
      socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (connect(probe.get(), reinterpret_cast<const sockaddr*>(&address),
              sizeof(address)) != 0 &&
      errno == ECONNREFUSED) {
    return absl::OkStatus();
  }
  return refuse("another process is already using that socket");
}

}  // namespace pqsign
