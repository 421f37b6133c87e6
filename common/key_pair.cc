#include "common/key_pair.h"

#include <utility>
#include <variant>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/kem.h"
#include "core/keys.h"
#include "core/self_test.h"

namespace pqsign {
namespace {

template <typename Key>
absl::StatusOr<Key> ExpandAs(const Algorithm& algorithm, const KeyForms& forms,
                             SigningKey::Storage storage, Backend backend) {
  if (!forms.seed) {
    return Key::FromPrivateKey(algorithm, forms.long_form.value_or(ByteView()),
                               storage, backend);
  }
  ABSL_ASSIGN_OR_RETURN(
      Key key, Key::FromSeed(algorithm, *forms.seed, storage, backend));
  if (forms.long_form && !key.HasPrivateKey(*forms.long_form)) {
    return absl::InvalidArgumentError(
        "inconsistent private key: the expanded key does not follow from the "
        "seed");
  }
  return key;
}

}  // namespace

absl::StatusOr<KeyPair> KeyPair::Expand(const Algorithm& algorithm,
                                        const KeyForms& forms,
                                        SigningKey::Storage storage,
                                        Backend backend) {
  if (algorithm.kind == Algorithm::Kind::kSignature) {
    ABSL_ASSIGN_OR_RETURN(
        auto key, ExpandAs<SigningKey>(algorithm, forms, storage, backend));
    return KeyPair(std::move(key));
  }
  ABSL_ASSIGN_OR_RETURN(
      auto key, ExpandAs<DecapsulationKey>(algorithm, forms, storage, backend));
  // Nothing else ties the two halves of a KEM's long form together.
  if (!forms.seed && !PairwiseTest(key).ok()) {
    return absl::InvalidArgumentError(
        "inconsistent private key: its secret does not belong to its public "
        "key, or it is for another algorithm");
  }
  return KeyPair(std::move(key));
}

ByteView KeyPair::public_key() const {
  return std::holds_alternative<SigningKey>(key_)
             ? signing_key().verifying_key().encoded()
             : decapsulation_key().encapsulation_key().encoded();
}

absl::Status KeyPair::Test() const {
  return std::visit([](const auto& key) { return PairwiseTest(key); }, key_);
}

}  // namespace pqsign
