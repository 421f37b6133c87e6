#include "bench/papers/operations.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "core/kem.h"
#include "core/secret.h"
#include "core/signature.h"

namespace pqsign::bench {
namespace {

using Bytes = std::vector<uint8_t>;

// A resident key, and the means to make it or another afresh.
template <class Key>
class Keys {
 public:
  Keys(const Algorithm& algorithm, Backend backend)
      : algorithm_(algorithm),
        backend_(backend),
        seed_(algorithm.seed_size, 1),
        new_seed_(algorithm.seed_size),
        resident_(Key::FromSeed(algorithm, seed_, storage_, backend).value()) {}

  const Key& resident() const { return resident_; }

  // Each of these borrows the same storage, so only one may live at a time.
  Key Cold() {
    return Key::FromSeed(algorithm_, seed_, spare_, backend_).value();
  }

  Key New() {
    FillRandom(new_seed_);
    return Key::FromSeed(algorithm_, new_seed_, spare_, backend_).value();
  }

  template <class PublicKey>
  PublicKey Reparse(const PublicKey& key) const {
    return PublicKey::Parse(algorithm_, key.encoded(), backend_).value();
  }

 private:
  const Algorithm& algorithm_;
  Backend backend_;
  Bytes seed_;
  Bytes new_seed_;
  std::array<uint8_t, Key::kStorageSize> storage_;
  std::array<uint8_t, Key::kStorageSize> spare_;
  Key resident_;
};

Operations SignatureOperations(const Algorithm& algorithm, Backend backend) {
  const auto keys = std::make_shared<Keys<SigningKey>>(algorithm, backend);
  const VerifyingKey& public_key = keys->resident().verifying_key();
  const Message message = Message::Pure(kMessage).value();
  const auto sign = [message](const SigningKey& key) {
    return Sign(key, message).value();
  };
  const auto verify =
      [message, signature = sign(keys->resident())](const VerifyingKey& key) {
        CHECK(Verify(key, message, AsBytes(signature)));
      };
  const size_t signer = public_key.memory_size() + SigningKey::kStorageSize;
  const size_t verifier = keys->Reparse(public_key).memory_size();
  return {
      {"keygen", {[=] { keys->New(); }, signer}},
      {"sign", {[=] { sign(keys->resident()); }, signer}},
      {"sign-cold", {[=] { sign(keys->Cold()); }, signer}},
      {"verify", {[=] { verify(keys->resident().verifying_key()); }, signer}},
      {"verify-cold", {[=] { verify(keys->Reparse(public_key)); }, verifier}},
  };
}

Operations KemOperations(const Algorithm& algorithm, Backend backend) {
  const auto keys =
      std::make_shared<Keys<DecapsulationKey>>(algorithm, backend);
  const EncapsulationKey& public_key = keys->resident().encapsulation_key();
  Bytes ciphertext(algorithm.ciphertext_size);
  Bytes secret(algorithm.shared_secret_size);
  CHECK_OK(Encapsulate(public_key, ciphertext, secret));
  const auto encapsulate = [=]() mutable {
    CHECK_OK(Encapsulate(keys->Reparse(public_key), ciphertext, secret));
  };
  const auto decapsulate = [=, received = Bytes(secret.size())]() mutable {
    CHECK_OK(Decapsulate(keys->Cold(), ciphertext, received));
    CHECK(received == secret);
  };
  const auto encapsulate_resident = [=]() mutable {
    CHECK_OK(
        Encapsulate(keys->resident().encapsulation_key(), ciphertext, secret));
  };
  const auto decapsulate_resident = [=]() mutable {
    CHECK_OK(Decapsulate(keys->resident(), ciphertext, secret));
  };
  const size_t sender = public_key.memory_size();
  const size_t receiver = sender + DecapsulationKey::kStorageSize;
  return {
      {"keygen", {[=] { keys->New(); }, receiver}},
      {"encapsulate", {encapsulate_resident, sender}},
      {"decapsulate", {decapsulate_resident, receiver}},
      {"encapsulate-cold", {encapsulate, sender}},
      {"decapsulate-cold", {decapsulate, receiver}},
  };
}

}  // namespace

Operations OperationsOf(const Algorithm& algorithm, Backend backend) {
  return algorithm.kind == Algorithm::Kind::kKem
             ? KemOperations(algorithm, backend)
             : SignatureOperations(algorithm, backend);
}

}  // namespace pqsign::bench
