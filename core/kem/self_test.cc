// The self-tests that core/kem.h declares.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/internal/declassify.h"
#include "core/internal/errors.h"
#include "core/internal/known_answers.h"
#include "core/kem.h"
#include "core/kem/known_answers.h"
#include "core/kem/schemes.h"

namespace pqsign {
namespace {

// Not wiped: these protect nothing. Where a pairwise test fails, the key is
// never used.
using SharedSecret = std::array<uint8_t, internal::kem::kUnitSize>;

using internal::SelfTestFailure;

// `key` must find `expected` in `ciphertext`.
absl::Status CheckDecapsulation(const DecapsulationKey& key,
                                ByteView ciphertext,
                                const SharedSecret& expected) {
  SharedSecret found = {};
  const bool ok = Decapsulate(key, ciphertext, found).ok();
  // The ciphertext is honest, and the caller is told the outcome.
  if (ok && internal::Declassified(found) == internal::Declassified(expected)) {
    return absl::OkStatus();
  }
  return SelfTestFailure(key.algorithm(), key.encapsulation_key().backend(),
                         "decapsulation gave another secret");
}

}  // namespace

namespace internal {

absl::Status CheckKnownAnswer(const Algorithm& algorithm,
                              const KemKnownAnswer& answer, Backend backend) {
  std::array<uint8_t, DecapsulationKey::kStorageSize> storage;
  const absl::StatusOr<DecapsulationKey> key = DecapsulationKey::FromSeed(
      algorithm, AsBytes(kKemKnownAnswerSeed).first(algorithm.seed_size),
      storage, backend);
  if (!key.ok() || Fingerprint(key->encapsulation_key().encoded(), backend) !=
                       answer.public_key) {
    return SelfTestFailure(algorithm, backend, "wrong public key");
  }
  const EncapsulationKey& public_key = key->encapsulation_key();
  std::string ciphertext(algorithm.ciphertext_size, '\0');
  SharedSecret secret = {};
  absl::Status status = EncapsulateForTesting(
      public_key,
      AsBytes(kKemKnownAnswerRandomness).first(public_key.randomness_size()),
      AsMutableBytes(ciphertext), secret);
  if (!status.ok() ||
      Fingerprint(AsBytes(absl::StrCat(ciphertext, AsText(secret))), backend) !=
          answer.encapsulation) {
    return SelfTestFailure(algorithm, backend, "wrong encapsulation");
  }
  status = CheckDecapsulation(*key, AsBytes(ciphertext), secret);
  ciphertext[0] ^= 1;
  if (!Decapsulate(*key, AsBytes(ciphertext), secret).ok() ||
      Fingerprint(secret, backend) != answer.rejection) {
    status.Update(
        SelfTestFailure(algorithm, backend, "wrong implicit rejection"));
  }
  return status;
}

}  // namespace internal

absl::Status KemKnownAnswerTest(Backend backend) {
  absl::Status status;
  for (const Algorithm& algorithm : Algorithms()) {
    if (algorithm.kind != Algorithm::Kind::kKem) continue;
    status.Update(internal::CheckKnownAnswer(
        algorithm, internal::kKemKnownAnswers[algorithm.index_in_family],
        backend));
  }
  return status;
}

absl::Status PairwiseTest(const DecapsulationKey& key) {
  const EncapsulationKey& own = key.encapsulation_key();
  const absl::StatusOr<EncapsulationKey> parsed =
      EncapsulationKey::Parse(own.algorithm(), own.encoded(), own.backend());
  std::string ciphertext(own.algorithm().ciphertext_size, '\0');
  SharedSecret secret = {};
  if (!parsed.ok() ||
      !Encapsulate(*parsed, AsMutableBytes(ciphertext), secret).ok()) {
    return SelfTestFailure(own.algorithm(), own.backend(),
                           "unusable public key");
  }
  return CheckDecapsulation(key, AsBytes(ciphertext), secret);
}

}  // namespace pqsign
