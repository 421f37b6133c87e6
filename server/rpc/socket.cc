#include "server/rpc/socket.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "server/system/descriptor.h"
#include "server/system/files.h"

namespace pqsign {

absl::Status PrepareSocket(const std::filesystem::path& path) {
  const auto refuse = [&](std::string_view cause) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot listen on ", path.string(), ": ", cause,
                     ". Choose another --socket"));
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
