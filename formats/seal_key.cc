#include "formats/seal_key.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "absl/cleanup/cleanup.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "common/text.h"
#include "core/bytes.h"
#include "core/secret.h"
#include "formats/custody.h"
#include "openssl/base64.h"

namespace pqsign {
namespace {

// Moves the characters that matter to the front of `file`, and returns them.
// Every base64 digit takes the same branches.
ByteView Digits(MutableByteView file) {
  size_t count = 0;
  bool in_comment = false;
  for (const uint8_t c : AsBytes(WithoutBom(AsText(file)))) {
    in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
    if (!in_comment && c > ' ') file[count++] = c;
  }
  return file.first(count);
}

}  // namespace

void FormatSealKey(CustodySecret key,
                   std::span<uint8_t, kSealKeyTextSize> text) {
  EVP_EncodeBlock(text.data(), key.data(), key.size());
  text.back() = '\n';
}

absl::Status ParseSealKey(std::string_view name, MutableByteView file,
                          CustodySecret key) {
  const ByteView digits = Digits(file);
  std::array<uint8_t, kSealKeyTextSize> decoded;
  const absl::Cleanup wipe = [&decoded] { Wipe(decoded); };
  size_t size = 0;
  if (!EVP_DecodeBase64(decoded.data(), &size, decoded.size(), digits.data(),
                        digits.size()) ||
      size != key.size()) {
    return absl::InvalidArgumentError(absl::StrCat(
        name,
        " is not a seal key: it must be UTF-8 text that holds 32 bytes in "
        "base64, as `openssl rand -base64 32` prints, and any other line must "
        "start with #"));
  }
  std::copy_n(decoded.begin(), size, key.begin());
  return absl::OkStatus();
}

}  // namespace pqsign
