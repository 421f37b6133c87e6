// A private key of either kind, for the code that makes, reads and stores keys
// without using them.

#ifndef PQSIGN_COMMON_KEY_PAIR_H_
#define PQSIGN_COMMON_KEY_PAIR_H_

#include <optional>
#include <utility>
#include <variant>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/kem.h"
#include "core/keys.h"

namespace pqsign {

// What a private key is given as: one of these, or both.
struct KeyForms {
  std::optional<ByteView> seed = {};
  std::optional<ByteView> long_form = {};
};

class KeyPair {
 public:
  // Keeps its secrets in `storage`, and wipes that when it goes. Fails with
  // InvalidArgument, and names the cause, if a length is wrong or any parts
  // disagree.
  static absl::StatusOr<KeyPair> Expand(const Algorithm& algorithm,
                                        const KeyForms& forms,
                                        SigningKey::Storage storage,
                                        Backend backend);

  ByteView public_key() const;

  // The core's pairwise test.
  absl::Status Test() const;

  // Only the one for the algorithm's kind may be called.
  const SigningKey& signing_key() const { return std::get<SigningKey>(key_); }
  const DecapsulationKey& decapsulation_key() const {
    return std::get<DecapsulationKey>(key_);
  }

 private:
  using Either = std::variant<SigningKey, DecapsulationKey>;

  explicit KeyPair(Either key) : key_(std::move(key)) {}

  Either key_;
};

}  // namespace pqsign

#endif  // PQSIGN_COMMON_KEY_PAIR_H_
