// The public facts about keys, and the rules for their names.

#ifndef PQSIGN_SERVER_KEYS_KEY_INFO_H_
#define PQSIGN_SERVER_KEYS_KEY_INFO_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "common/key_settings.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "server/keys/life_cycle.h"

namespace pqsign {

inline constexpr size_t kMaxKeyNameSize = 128;

// In a request, in place of a version.
inline constexpr uint32_t kNewestVersion = 0;
inline constexpr uint32_t kWholeKey = 0;  // To verify, or to change a state.

struct KeyInfo {
  // Fails with FailedPrecondition, and names the state.
  absl::Status CheckEnabled() const;

  std::string name;
  uint32_t version = 0;
  const Algorithm* algorithm = nullptr;
  std::string public_key;
  KeySettings settings;
  bool imported = false;
  KeyState state = KeyState::kEnabled;
  absl::Time created_at;
  std::optional<absl::Time> destroy_at = {};
};

struct KeyPage {
  struct Unusable {
    std::string printable_name;
    absl::Status cause;
  };

  std::vector<KeyInfo> keys;
  std::vector<Unusable> unusable;
  std::string next_after;  // Its last name or version, if a page follows.
};

// A key to generate or, given a wrapped secret, to import. It borrows its
// bytes.
struct KeySpec {
  std::string_view name;
  const Algorithm* algorithm = nullptr;
  KeySettings settings = {};
  ByteView wrapped = {};
  bool is_long_form = false;
};

// Fails with InvalidArgument, and names the cause. A name that passes is safe
// to put in a log or a message as it is.
absl::Status CheckKeyName(std::string_view name);

// For a name that may be damaged, and so hold anything.
std::string PrintableName(std::string_view name);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_KEY_INFO_H_
