// What is chosen when a key is made or imported. Every version keeps it.

#ifndef PQSIGN_COMMON_KEY_SETTINGS_H_
#define PQSIGN_COMMON_KEY_SETTINGS_H_

#include <optional>
#include <string>

namespace pqsign {

struct KeySettings {
  // `Request` is KeyGenRequest or ImportKeyRequest.
  template <typename Request>
  static KeySettings Of(const Request& request) {
    KeySettings settings = {request.allow_deterministic(),
                            request.verify_after_sign()};
    if (request.has_context()) settings.context = request.context();
    return settings;
  }

  bool allow_deterministic = false;
  bool verify_after_sign = false;
  // The only context that the key signs with. It may be the empty one.
  std::optional<std::string> context = {};
};

}  // namespace pqsign

#endif  // PQSIGN_COMMON_KEY_SETTINGS_H_
