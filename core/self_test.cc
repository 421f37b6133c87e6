#include "core/self_test.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/internal/errors.h"
#include "core/internal/known_answers.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/shake.h"
#include "core/signature.h"

namespace pqsign {
namespace {

using internal::SelfTestFailure;

// `key` must accept `signature`, and no longer once it is damaged.
absl::Status CheckVerifier(const VerifyingKey& key, const Message& message,
                           std::string signature) {
  const absl::StatusOr<VerifyingKey> parsed =
      VerifyingKey::Parse(key.algorithm(), key.encoded(), key.backend());
  if (!parsed.ok() || !Verify(*parsed, message, AsBytes(signature))) {
    return SelfTestFailure(key.algorithm(), key.backend(),
                           "a good signature did not verify");
  }
  signature[signature.size() / 2] ^= 1;
  if (Verify(*parsed, message, AsBytes(signature))) {
    return SelfTestFailure(key.algorithm(), key.backend(),
                           "a bad signature verified");
  }
  return absl::OkStatus();
}

// Its ML-DSA half has a test of its own, and ECDSA has no fixed answer.
absl::Status CheckComposite(const Algorithm& algorithm, Backend backend) {
  std::array<uint8_t, SigningKey::kStorageSize> storage;
  const std::string seed =
      absl::StrCat(internal::kKnownAnswerSeed, internal::kKnownAnswerSeed);
  const absl::StatusOr<SigningKey> key =
      SigningKey::FromSeed(algorithm, AsBytes(seed), storage, backend);
  if (!key.ok() ||
      internal::Fingerprint(key->verifying_key().encoded(), backend) !=
          internal::kCompositePublicKeys[algorithm.index_in_family]) {
    return SelfTestFailure(algorithm, backend, "wrong public key");
  }
  return PairwiseTest(*key);
}

}  // namespace

namespace internal {

std::string Fingerprint(ByteView bytes, Backend backend) {
  std::array<uint8_t, 16> digest;
  Shake::Shake256(backend).Absorb(bytes).Squeeze(digest);
  return absl::BytesToHexString(AsText(digest));
}

absl::Status CheckKnownAnswer(const Algorithm& algorithm,
                              const KnownAnswer& answer, Backend backend) {
  std::array<uint8_t, SigningKey::kStorageSize> storage;
  const absl::StatusOr<SigningKey> key = SigningKey::FromSeed(
      algorithm, AsBytes(kKnownAnswerSeed), storage, backend);
  if (!key.ok() || Fingerprint(key->verifying_key().encoded(), backend) !=
                       answer.public_key) {
    return SelfTestFailure(algorithm, backend, "wrong public key");
  }
  const Message message = *Message::Pure(AsBytes(answer.message));
  const absl::StatusOr<std::string> signature =
      Sign(*key, message, Randomness::Deterministic());
  if (!signature.ok() ||
      Fingerprint(AsBytes(*signature), backend) != answer.signature) {
    return SelfTestFailure(algorithm, backend, "wrong signature");
  }
  return CheckVerifier(key->verifying_key(), message, *signature);
}

}  // namespace internal

absl::Status KnownAnswerTest(Backend backend) {
  absl::Status status;
  for (const Algorithm& algorithm : Algorithms()) {
    if (algorithm.family == Algorithm::Family::kDilithium) {
      status.Update(internal::CheckKnownAnswer(
          algorithm, internal::kKnownAnswers[algorithm.index_in_family],
          backend));
    } else if (algorithm.family == Algorithm::Family::kComposite) {
      status.Update(CheckComposite(algorithm, backend));
    }
  }
  return status;
}

absl::Status PairwiseTest(const SigningKey& key) {
  // The signature is dropped.
  const Message message = *Message::Pure(AsBytes("pqsign pairwise test"));
  const absl::StatusOr<std::string> signature = Sign(key, message);
  if (!signature.ok()) return signature.status();
  return CheckVerifier(key.verifying_key(), message, *signature);
}

}  // namespace pqsign
