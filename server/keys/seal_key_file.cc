#include "server/keys/seal_key_file.h"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <system_error>

#include "absl/log/log.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "core/bytes.h"
#include "core/secret.h"
#include "formats/seal_key.h"
#include "server/keys/seal.h"
#include "server/memory/stack_secret.h"
#include "server/system/files.h"

namespace pqsign {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFileSize = 4096;

void WarnIfOpenToAll(const fs::path& path) {
  std::error_code ignored;
  if ((fs::status(path, ignored).permissions() & fs::perms::others_read) !=
      fs::perms::none) {
    LOG(WARNING) << "The seal key " << path
                 << " is readable by every user. Run chmod 600 on it.";
  }
}

}  // namespace

absl::Status CreateSealKeyFile(const fs::path& path) {
  if (Exists(path)) return absl::OkStatus();
  StackSecret<kSealingKeySize> key;
  StackSecret<kSealKeyTextSize> line;
  FillRandom(key.bytes());
  FormatSealKey(key.bytes(), line.bytes());

  absl::Status status = CreateFile(path, line.bytes());
  if (absl::IsAlreadyExists(status)) return absl::OkStatus();  // Lost a race.
  LOG_IF(WARNING, status.ok())
      << "Created the seal key " << path
      << ". Back it up, apart from the data folder: without it, every key is "
         "lost.";
  return status;
}

absl::Status ReadSealKeyFile(const fs::path& path,
                             std::span<uint8_t, kSealingKeySize> key) {
  StackSecret<kMaxFileSize> buffer;
  ABSL_ASSIGN_OR_RETURN(const MutableByteView file,
                        ReadFile(path, buffer.bytes()),
                        _.SetPrepend() << "cannot read the seal key: ");
  ABSL_RETURN_IF_ERROR(ParseSealKey(path.string(), file, key));
  WarnIfOpenToAll(path);
  return absl::OkStatus();
}

}  // namespace pqsign
