// What gets signed: a message, its digest or its representative mu.

#ifndef PQSIGN_CORE_MESSAGE_H_
#define PQSIGN_CORE_MESSAGE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/internal/framed_message.h"
#include "core/keys.h"
#include "core/shake.h"

namespace pqsign {

inline constexpr size_t kMaxContextSize = 255;

// FIPS 204's message representative. It is tied to one public key.
using Mu = std::array<uint8_t, 64>;

// A valid input to signing or verifying. It borrows the bytes that it is given.
// Each factory fails with InvalidArgument, and names the cause.
class Message {
 public:
  // The empty message, with no context.
  Message() = default;

  // ML-DSA. Fails if the context is too long.
  static absl::StatusOr<Message> Pure(ByteView message, ByteView context = {});

  // HashML-DSA. `hash` is spelled as in ACVP ("SHA2-512", "SHA3-256",
  // "SHAKE-128"), in any letter case. Fails if the hash is unknown, the digest
  // has the wrong length or the context is too long.
  static absl::StatusOr<Message> Prehashed(std::string_view hash,
                                           ByteView digest,
                                           ByteView context = {});

  // A mu computed elsewhere, as by MuHasher. Fails unless it has 64 bytes.
  static absl::StatusOr<Message> ExternalMu(ByteView mu);

  const internal::FramedMessage& framed() const { return framed_; }

 private:
  explicit Message(const internal::FramedMessage& framed) : framed_(framed) {}

  internal::FramedMessage framed_;
};

// Computes mu for a message that arrives in pieces, in constant memory. A
// signature over that mu is an ordinary ML-DSA signature over the message.
class MuHasher {
 public:
  // Fails if the context is too long. Keeps no reference to either argument.
  static absl::StatusOr<MuHasher> Create(const VerifyingKey& key,
                                         ByteView context = {});

  void Update(ByteView piece) { shake_.Absorb(piece); }

  // The mu of the pieces so far.
  Mu Finish() const;

 private:
  explicit MuHasher(Backend backend) : shake_(Shake::Shake256(backend)) {}

  Shake shake_;
};

}  // namespace pqsign

#endif  // PQSIGN_CORE_MESSAGE_H_
