// One version of one key, as stored. docs/security.md gives the format.

#ifndef PQSIGN_SERVER_KEYS_RECORD_H_
#define PQSIGN_SERVER_KEYS_RECORD_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace pqsign {

// A store with a higher number is refused.
inline constexpr int64_t kStoreFormat = 1;

// Nothing in it can be trusted until `sealed_secret` has been opened. The
// numbers are as wide as the database's, so that no change to one goes unseen.
struct KeyRecord {
  // The values of `state`.
  static constexpr int64_t kEnabled = 1;

  // The bits of `flags`.
  static constexpr int64_t kAllowDeterministic = 1;
  static constexpr int64_t kImported = 2;
  static constexpr int64_t kLongForm = 4;  // The secret is not a seed.
  static constexpr int64_t kKnownFlags = 7;

  // Room for a seed or a long-form private key of any algorithm.
  static constexpr size_t kMaxSecretSize = 8192;

  // An injective encoding of every field but `sealed_secret`, which is sealed
  // with it as associated data.
  std::string AssociatedData() const;

  // Every field, as a backup holds them. The second reads one record from the
  // front of `in`, and returns false if that is too short.
  std::string Serialize() const;
  [[nodiscard]] bool TakeFrom(std::string_view& in);

  bool operator==(const KeyRecord&) const = default;

  std::string name;
  int64_t version = 0;
  std::string algorithm;
  int64_t state = 0;
  int64_t flags = 0;
  std::string public_key;
  std::string sealed_secret;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_RECORD_H_
