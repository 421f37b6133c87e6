#include "core/message.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/internal/errors.h"
#include "core/internal/framed_message.h"
#include "core/internal/names.h"
#include "core/internal/parameters.h"

namespace pqsign {
namespace {

struct Hash {
  std::string_view name;
  size_t digest_size;
  std::array<uint8_t, 11> oid;  // In DER.
};

// The OID is 2.16.840.1.101.3.4.2.arc.
constexpr Hash NistHash(std::string_view name, size_t bits, uint8_t arc) {
  return {name, bits / 8, {6, 9, 0x60, 0x86, 0x48, 1, 0x65, 3, 4, 2, arc}};
}

constexpr Hash kHashes[] = {
    NistHash("SHA2-224", 224, 4),     NistHash("SHA2-256", 256, 1),
    NistHash("SHA2-384", 384, 2),     NistHash("SHA2-512", 512, 3),
    NistHash("SHA2-512/224", 224, 5), NistHash("SHA2-512/256", 256, 6),
    NistHash("SHA3-224", 224, 7),     NistHash("SHA3-256", 256, 8),
    NistHash("SHA3-384", 384, 9),     NistHash("SHA3-512", 512, 10),
    NistHash("SHAKE-128", 256, 11),   NistHash("SHAKE-256", 512, 12),
};

}  // namespace

// FIPS 204, Algorithm 2, lines 1 and 10.
absl::StatusOr<Message> Message::Pure(ByteView message, ByteView context) {
  if (context.size() > kMaxContextSize) {
    return absl::InvalidArgumentError(
        absl::StrCat("the context must be at most ", kMaxContextSize,
                     " bytes, not ", context.size()));
  }
  return Message({.header = {0, static_cast<uint8_t>(context.size())},
                  .context = context,
                  .body = message});
}

// FIPS 204, Algorithm 4, line 23.
absl::StatusOr<Message> Message::Prehashed(std::string_view hash,
                                           ByteView digest, ByteView context) {
  const auto found = internal::FindByName(kHashes, "hash", hash);
  if (!found.ok()) return found.status();
  const auto& [name, digest_size, oid] = **found;
  if (digest.size() != digest_size) {
    return internal::WrongSize(name, "digest", digest_size, digest.size());
  }
  absl::StatusOr<Message> message = Pure(digest, context);
  if (message.ok()) {
    message->framed_.header[0] = 1;
    message->framed_.hash_oid = oid;
    message->hash_ = name;
  }
  return message;
}

absl::StatusOr<Message> Message::ExternalMu(ByteView mu) {
  if (mu.size() != internal::kMuSize) {
    return internal::WrongSize("external", "mu", internal::kMuSize, mu.size());
  }
  return Message({.is_mu = true, .body = mu});
}

absl::Status Message::CheckFits(const Algorithm& algorithm) const {
  const auto refuse = [&algorithm](const auto&... what) {
    return absl::InvalidArgumentError(absl::StrCat(algorithm.name, what...));
  };
  if (is_mu() && !algorithm.takes_mu) return refuse(" takes no mu");
  if (!context().empty() && !algorithm.takes_context) {
    return refuse(" takes no context");
  }
  if (hash_.empty() || algorithm.takes_any_prehash ||
      hash_ == algorithm.own_prehash) {
    return absl::OkStatus();
  }
  return algorithm.own_prehash.empty()
             ? refuse(" takes no pre-hashed message")
             : refuse(" takes only a ", algorithm.own_prehash, " digest");
}

}  // namespace pqsign
