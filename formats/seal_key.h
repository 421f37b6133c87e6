// The text of a seal key's file: 32 bytes in base64, as from
// `openssl rand -base64 32`. Neither function copies the key to the heap.

#ifndef PQSIGN_FORMATS_SEAL_KEY_H_
#define PQSIGN_FORMATS_SEAL_KEY_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "core/bytes.h"
#include "formats/custody.h"

namespace pqsign {

// With its line end.
inline constexpr size_t kSealKeyTextSize = (kCustodySecretSize + 2) / 3 * 4 + 1;

void FormatSealKey(CustodySecret key,
                   std::span<uint8_t, kSealKeyTextSize> text);

// Ignores a byte order mark, white space, and comments from # to a line's end.
// Uses `file` as scratch space, and `name` in its error.
absl::Status ParseSealKey(std::string_view name, MutableByteView file,
                          CustodySecret key);

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_SEAL_KEY_H_
