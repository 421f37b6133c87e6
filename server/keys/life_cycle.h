// The states of a key version, and the rules for moving between them.

#ifndef PQSIGN_SERVER_KEYS_LIFE_CYCLE_H_
#define PQSIGN_SERVER_KEYS_LIFE_CYCLE_H_

#include <cstdint>
#include <optional>
#include <string_view>

namespace pqsign {

// The numbers are those in the store. "WithKey" marks a version that was in
// force until the whole key was taken out, and so comes back with the whole
// key. One that was singled out, perhaps because it leaked, does not.
enum class KeyState : uint8_t {
  kEnabled = 10,
  kDisabled = 20,
  kDisabledWithKey = 21,
  kScheduled = 30,  // For destruction.
  kScheduledWithKey = 31,
  kDestroyed = 40,
};

enum class KeyChange : uint8_t {
  kDisable,
  kEnable,
  kDestroy,
  kCancelDestruction,
};

// Nothing if `number` is no state.
std::optional<KeyState> ToKeyState(int64_t number);

inline bool IsScheduled(KeyState state) {
  return state == KeyState::kScheduled || state == KeyState::kScheduledWithKey;
}

// To follow "is", as in "is disabled".
std::string_view InWords(KeyState state);

// The same state, where the change does not apply. Only time leads to
// kDestroyed, and nothing leads away from it.
KeyState NextState(KeyState state, KeyChange change, bool of_whole_key);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_LIFE_CYCLE_H_
