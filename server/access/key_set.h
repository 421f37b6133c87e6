// An issuer's public keys, from its JWK set (RFC 7517).

#ifndef PQSIGN_SERVER_ACCESS_KEY_SET_H_
#define PQSIGN_SERVER_ACCESS_KEY_SET_H_

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace pqsign {

// Thread-safe.
class KeySet {
 public:
  // Throws unless the token is good under one key.
  using Verifier = std::function<void(const std::string& token)>;

  // Keeps the RS256 keys of 2,048 bits or more, and the ES256 and ES384 keys.
  // It skips the others, as RFC 7517 asks.
  static absl::StatusOr<KeySet> Parse(std::string_view json);

  bool empty() const { return keys_.empty(); }
  bool Has(std::string_view key_id) const { return Find(key_id) != nullptr; }

  // Checks the signature and the times of a token that DecodeToken accepts.
  // The key fixes the algorithm, and the token's header must agree.
  absl::Status Verify(std::string_view key_id, std::string_view token) const;

  bool operator==(const KeySet& other) const { return json_ == other.json_; }

 private:
  struct Key {
    std::string id;
    Verifier verify;
  };

  // A token that names no key means the only one.
  const Key* Find(std::string_view key_id) const;

  std::string json_;
  std::vector<Key> keys_;
};

// Where the discovery document of `issuer` says that its key set is.
absl::StatusOr<std::string> KeySetUrl(std::string_view document,
                                      std::string_view issuer);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_ACCESS_KEY_SET_H_
