#include "server/custody/transport_key.h"

#include <mutex>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "core/bytes.h"
#include "core/kem.h"
#include "core/secret.h"
#include "formats/custody.h"
#include "formats/envelope.h"
#include "server/memory/stack_secret.h"

namespace pqsign {

std::string TransportKey::PublicKey() {
  const std::scoped_lock lock(mutex_);
  return std::string(AsText(Current().encapsulation_key().encoded()));
}

absl::Status TransportKey::Open(std::string_view label,
                                std::string_view envelope,
                                CustodySecret secret) {
  if (envelope.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the request lacks the ", label));
  }
  const std::scoped_lock lock(mutex_);
  if (OpenEnvelope(Current(), label, envelope, secret)) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "the ", label,
      " is not in an envelope to this daemon's transport key, which changes "
      "when it starts or is sealed. Try again"));
}

void TransportKey::Discard() {
  const std::scoped_lock lock(mutex_);
  key_.reset();
}

const DecapsulationKey& TransportKey::Current() {
  if (!key_) {
    StackSecret<kCustodySecretSize> seed;
    FillRandom(seed.bytes());
    key_.emplace(DecapsulationKey::FromSeed(
                     CustodyKem(), seed.bytes(),
                     slot_.bytes().first<DecapsulationKey::kStorageSize>())
                     .value());
  }
  return *key_;
}

}  // namespace pqsign
