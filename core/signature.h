// Signing and verifying, one request or many at a time. A batch may mix keys,
// algorithms and kinds of message; its requests share the vector lanes, and
// each gets the bytes that it would get alone. Four requests are enough for
// most of the gain.

#ifndef PQSIGN_CORE_SIGNATURE_H_
#define PQSIGN_CORE_SIGNATURE_H_

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/sign_report.h"

namespace pqsign {

// Where FIPS 204's rnd comes from.
class Randomness {
 public:
  using Bytes = std::array<uint8_t, 32>;

  // Fresh from the kernel for each signature.
  static Randomness Hedged() { return Randomness({}); }

  // None. One fault while signing the same message twice can give up the key,
  // so prefer Hedged.
  static Randomness Deterministic();

  // For known-answer tests. Borrows `rnd`.
  static Randomness FixedForTesting(const Bytes& rnd) {
    return Randomness(rnd);
  }

  // Round 3's own randomized mode, for its known-answer tests alone. It takes
  // the mask seed as it is, so a repeat, as in a cloned machine, gives up the
  // key. Borrows `seed`.
  static Randomness Round3MaskSeedForTesting(
      const std::array<uint8_t, 64>& seed) {
    return Randomness(seed);
  }

  // Empty if hedged.
  ByteView fixed() const { return fixed_; }

 private:
  explicit Randomness(ByteView fixed) : fixed_(fixed) {}

  ByteView fixed_;
};

struct SignJob {
  const SigningKey* key = nullptr;
  Message message = {};
  Randomness randomness = Randomness::Hedged();
  // Receives the signature, and must have the algorithm's signature_size. If
  // the signature is shorter, this view shrinks to fit it.
  MutableByteView signature = {};

  // Results. Signing fails with InvalidArgument if `signature` has the wrong
  // size or the algorithm lacks what the job asks for, and with Internal if
  // every allowed attempt is rejected, which on sound hardware has a
  // probability below 2^-256.
  absl::Status status = {};
  Mu mu = {};
  SignReport report = {};
};

struct VerifyJob {
  const VerifyingKey* key = nullptr;
  Message message = {};
  ByteView signature = {};  // Of any length.

  // Results. A message that does not fit the algorithm is InvalidArgument, and
  // is never valid. A bad signature is no error.
  bool valid = false;
  absl::Status status = {};
};

// FIPS 204, Algorithm 7.
void SignBatch(std::span<SignJob> jobs);
absl::StatusOr<std::string> Sign(const SigningKey& key, const Message& message,
                                 Randomness randomness = Randomness::Hedged());

// FIPS 204, Algorithm 8.
void VerifyBatch(std::span<VerifyJob> jobs);
[[nodiscard]] bool Verify(const VerifyingKey& key, const Message& message,
                          ByteView signature);

}  // namespace pqsign

#endif  // PQSIGN_CORE_SIGNATURE_H_
