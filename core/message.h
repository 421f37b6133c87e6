// What gets signed: a message, its digest or its representative mu.

#ifndef PQSIGN_CORE_MESSAGE_H_
#define PQSIGN_CORE_MESSAGE_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/internal/framed_message.h"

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

  // The message itself. Fails if the context is too long.
  static absl::StatusOr<Message> Pure(ByteView message, ByteView context = {});

  // HashML-DSA, or for an algorithm that has an own_prehash, the same as the
  // message itself. `hash` is spelled as in ACVP ("SHA2-512", "SHA3-256",
  // "SHAKE-128"), in any letter case. Fails if the hash is unknown, the digest
  // has the wrong length or the context is too long.
  static absl::StatusOr<Message> Prehashed(std::string_view hash,
                                           ByteView digest,
                                           ByteView context = {});

  // A mu computed elsewhere, as by MessageHasher. Fails unless it has 64 bytes.
  static absl::StatusOr<Message> ExternalMu(ByteView mu);

  // Fails if `algorithm` has no way to sign this: nothing is ever ignored.
  absl::Status CheckFits(const Algorithm& algorithm) const;

  bool is_mu() const { return framed_.is_mu; }
  std::string_view hash() const { return hash_; }  // Empty unless prehashed.
  ByteView body() const { return framed_.body; }   // Message, digest or mu.
  ByteView context() const { return framed_.context; }

  const internal::FramedMessage& framed() const { return framed_; }

 private:
  explicit Message(const internal::FramedMessage& framed) : framed_(framed) {}

  internal::FramedMessage framed_;
  std::string_view hash_;
};

}  // namespace pqsign

#endif  // PQSIGN_CORE_MESSAGE_H_
