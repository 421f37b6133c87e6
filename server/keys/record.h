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
//
// A row's size in SQLite must never change: every state takes one byte, every
// time eight, and no row is deleted. Rows are then overwritten where they lie.
// When SQLite moves rows it leaves copies behind, even with secure_delete.
struct KeyRecord {
  // The bits of `flags`.
  static constexpr int64_t kAllowDeterministic = 1;
  static constexpr int64_t kImported = 2;
  static constexpr int64_t kLongForm = 4;  // The secret is not a seed.
  static constexpr int64_t kVerifyAfterSign = 8;
  static constexpr int64_t kBound = 16;  // To `context`.
  static constexpr int64_t kKnownFlags = 31;

  // In `destroy_at`, unless the version is scheduled or destroyed.
  static constexpr int64_t kNever = INT64_MAX;

  // Room for a seed or a long-form private key of any algorithm.
  static constexpr size_t kMaxSecretSize = 8192;

  // An injective encoding of every field but `sealed_secret`, which is sealed
  // with it as associated data.
  std::string AssociatedData() const;

  // Every field, as a backup holds them. The second reads one record from the
  // front of `in`, and returns false if that is too short.
  std::string Serialize() const;
  [[nodiscard]] bool TakeFrom(std::string_view& in);

  bool Has(int64_t flag) const { return (flags & flag) != 0; }

  std::string name;
  int64_t version = 0;
  std::string algorithm;
  int64_t state = 0;  // A KeyState.
  int64_t flags = 0;
  std::string public_key;
  std::string context;
  int64_t created_at = 0;  // Both are Unix nanoseconds.
  int64_t destroy_at = kNever;
  std::string sealed_secret = {};  // Once destroyed, it holds zeros.
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_RECORD_H_
