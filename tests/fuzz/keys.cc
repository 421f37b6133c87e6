#include "tests/fuzz/keys.h"

#include <string>
#include <string_view>

#include "core/kem/test_support.h"
#include "core/message.h"
#include "core/signature.h"
#include "core/testing/reference.h"

namespace pqsign::fuzz {

FixedKey::FixedKey(const Algorithm& algorithm, Backend backend)
    : algorithm_(algorithm),
      pair_(KeyPair::Expand(algorithm, {.seed = AsBytes(SeedOf(algorithm))},
                            storage_, backend)
                .value()) {}

std::string FixedKey::Sign(std::string_view message,
                           std::string_view context) const {
  return pqsign::Sign(pair_.signing_key(),
                      Message::Pure(AsBytes(message), AsBytes(context)).value(),
                      algorithm_.can_be_deterministic
                          ? Randomness::Deterministic()
                          : Randomness::Hedged())
      .value();
}

std::string FixedKey::LongForm() const {
  if (algorithm_.kind == Algorithm::Kind::kKem) {
    return pqsign::LongForm(pair_.decapsulation_key(), storage_);
  }
  return reference::Scheme(algorithm_.name)
      .GenerateKey(SeedOf(algorithm_))
      .private_key;
}

}  // namespace pqsign::fuzz
