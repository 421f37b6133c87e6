// The public facts about keys, and the rules for their names.

#ifndef PQSIGN_SERVER_KEYS_KEY_INFO_H_
#define PQSIGN_SERVER_KEYS_KEY_INFO_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "core/algorithm.h"
#include "core/bytes.h"

namespace pqsign {

inline constexpr size_t kMaxKeyNameSize = 128;

// In a request, in place of a version.
inline constexpr uint32_t kNewestVersion = 0;

struct KeyInfo {
  // Fails with NotFound unless `wanted` is this version or kNewestVersion.
  absl::Status CheckVersion(uint32_t wanted) const;

  std::string name;
  uint32_t version = 0;
  const Algorithm* algorithm = nullptr;
  std::string public_key;
  bool allow_deterministic = false;
  bool imported = false;
};

struct KeyPage {
  struct Unusable {
    std::string printable_name;
    absl::Status cause;
  };

  std::vector<KeyInfo> keys;
  std::vector<Unusable> unusable;
  std::string next_after;  // The page's last name, if another page follows.
};

// A key to generate or, given a seed or a private key, to import. It borrows
// its bytes.
struct KeySpec {
  std::string_view name;
  const Algorithm* algorithm = nullptr;
  bool allow_deterministic = false;
  ByteView seed = {};
  ByteView private_key = {};
};

// Fails with InvalidArgument, and names the cause. A name that passes is safe
// to put in a log or a message as it is.
absl::Status CheckKeyName(std::string_view name);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_KEY_INFO_H_
