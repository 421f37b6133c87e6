// The public keys behind the module's handles. A name and a version do not fix
// one, as the daemon may come back with another store.

#ifndef PQSIGN_CLIENT_PKCS11_KNOWN_KEYS_H_
#define PQSIGN_CLIENT_PKCS11_KNOWN_KEYS_H_

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <tuple>
#include <utility>

#include "absl/status/statusor.h"
#include "client/client.h"
#include "client/pkcs11/wire.h"
#include "core/keys.h"

namespace pqsign::pkcs11 {

Fingerprint FingerprintOf(const v1::Key& key);

struct KnownKey {
  VerifyingKey public_key;
  bool signs_mu;
};

// Any thread may call any method.
class KnownKeys {
 public:
  explicit KnownKeys(Client client) : client_(std::move(client)) {}

  // Asks the daemon only about a key that is not remembered. Fails with
  // NotFound if it has another key under that name and version.
  absl::StatusOr<KnownKey> Get(const KeyFacts& facts);

  void Forget(const KeyFacts& facts);

 private:
  using Id = std::tuple<std::string, uint32_t, Fingerprint>;

  static Id IdOf(const KeyFacts& facts) {
    return {std::string(facts.name.view()), facts.version, facts.fingerprint};
  }

  Client client_;
  std::mutex mutex_;
  std::map<Id, KnownKey> keys_;
};

}  // namespace pqsign::pkcs11

#endif  // PQSIGN_CLIENT_PKCS11_KNOWN_KEYS_H_
