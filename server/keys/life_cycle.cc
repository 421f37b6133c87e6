#include "server/keys/life_cycle.h"

#include <cstdint>
#include <optional>
#include <string_view>

namespace pqsign {

using enum KeyState;

std::optional<KeyState> ToKeyState(int64_t number) {
  for (const KeyState state : {kEnabled, kDisabled, kDisabledWithKey,
                               kScheduled, kScheduledWithKey, kDestroyed}) {
    if (static_cast<int64_t>(state) == number) return state;
  }
  return std::nullopt;
}

std::string_view InWords(KeyState state) {
  if (state == kEnabled) return "enabled";
  if (state == kDestroyed) return "destroyed";
  return IsScheduled(state) ? "scheduled for destruction" : "disabled";
}

KeyState NextState(KeyState state, KeyChange change, bool of_whole_key) {
  if (state == kDestroyed) return state;
  const bool with_key =
      of_whole_key && state != kDisabled && state != kScheduled;
  const KeyState disabled = with_key ? kDisabledWithKey : kDisabled;
  const KeyState scheduled = with_key ? kScheduledWithKey : kScheduled;
  switch (change) {
    case KeyChange::kDisable:
      return IsScheduled(state) ? scheduled : disabled;
    case KeyChange::kEnable:
      return !IsScheduled(state) && (with_key || !of_whole_key) ? kEnabled
                                                                : state;
    case KeyChange::kDestroy:
      return scheduled;
    case KeyChange::kCancelDestruction:
      break;
  }
  return IsScheduled(state) ? disabled : state;
}

}  // namespace pqsign
