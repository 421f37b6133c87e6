#include "server/keys/seal_key_file.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <system_error>

#include "absl/log/log.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/bytes.h"
#include "core/secret.h"
#include "openssl/base64.h"
#include "server/keys/seal.h"
#include "server/memory/stack_secret.h"
#include "server/system/files.h"

namespace pqsign {
namespace {

namespace fs = std::filesystem;

constexpr size_t kBase64Size = (kSealingKeySize + 2) / 3 * 4;
constexpr size_t kMaxFileSize = 4096;

// Moves the characters that matter to the front of `file`, and returns them.
// Every base64 digit takes the same branches.
ByteView Digits(MutableByteView file) {
  size_t count = 0;
  bool in_comment = false;
  for (const uint8_t c :
       AsBytes(absl::StripPrefix(AsText(file), "\xEF\xBB\xBF"))) {
    in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
    if (!in_comment && c > ' ') file[count++] = c;
  }
  return file.first(count);
}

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
  StackSecret<kBase64Size + 1> line;
  FillRandom(key.bytes());
  EVP_EncodeBlock(line.bytes().data(), key.bytes().data(), kSealingKeySize);
  line.bytes().back() = '\n';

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
  const ByteView digits = Digits(file);
  StackSecret<kBase64Size> decoded;
  size_t size = 0;
  if (!EVP_DecodeBase64(decoded.bytes().data(), &size, decoded.bytes().size(),
                        digits.data(), digits.size()) ||
      size != key.size()) {
    return absl::InvalidArgumentError(absl::StrCat(
        path.string(),
        " is not a seal key: it must be UTF-8 text that holds 32 bytes in "
        "base64, as `openssl rand -base64 32` prints, and any other line must "
        "start with #"));
  }
  std::ranges::copy(decoded.bytes().first(size), key.begin());
  WarnIfOpenToAll(path);
  return absl::OkStatus();
}

}  // namespace pqsign
