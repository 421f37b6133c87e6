#include "core/message_hasher.h"

#include <openssl/digest.h>

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/bytes.h"
#include "core/composite/classical.h"
#include "core/internal/kernels.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/shake.h"

namespace pqsign {

struct MessageHasher::State {
  std::string_view prehash;  // If it is empty, `shake` is in use.
  Shake shake;
  bssl::ScopedEVP_MD_CTX sha2;
  std::vector<uint8_t> context;
  Mu digest;
};

absl::StatusOr<MessageHasher> MessageHasher::Create(const VerifyingKey& key,
                                                    ByteView context) {
  const absl::StatusOr<Message> empty = Message::Pure({}, context);
  if (!empty.ok()) return empty.status();
  if (absl::Status fits = empty->CheckFits(key.algorithm()); !fits.ok()) {
    return fits;
  }
  const internal::SchemeKernels& kernels = key.kernels();
  std::unique_ptr<State> state(
      new State{key.algorithm().own_prehash,
                kernels.hashes_with_turbo ? Shake::TurboShake256(key.backend())
                                          : Shake::Shake256(key.backend()),
                {},
                {context.begin(), context.end()},
                {}});
  if (state->prehash.empty()) {
    for (const ByteView piece :
         kernels.mu_input(key.expanded(), empty->framed())) {
      state->shake.Absorb(piece);
    }
  } else {
    CHECK(EVP_DigestInit_ex(state->sha2.get(), internal::Sha2(state->prehash),
                            nullptr));
  }
  return MessageHasher(std::move(state));
}

MessageHasher::MessageHasher(std::unique_ptr<State> state)
    : state_(std::move(state)) {}
MessageHasher::MessageHasher(MessageHasher&&) noexcept = default;
MessageHasher& MessageHasher::operator=(MessageHasher&&) noexcept = default;
MessageHasher::~MessageHasher() = default;

void MessageHasher::Update(ByteView piece) {
  if (state_->prehash.empty()) {
    state_->shake.Absorb(piece);
  } else {
    EVP_DigestUpdate(state_->sha2.get(), piece.data(), piece.size());
  }
}

Message MessageHasher::Finish() {
  Mu& digest = state_->digest;
  if (state_->prehash.empty()) {
    Shake(state_->shake).Squeeze(digest);
    return *Message::ExternalMu(digest);
  }
  bssl::ScopedEVP_MD_CTX copy;
  unsigned size = 0;
  CHECK(EVP_MD_CTX_copy_ex(copy.get(), state_->sha2.get()) &&
        EVP_DigestFinal_ex(copy.get(), digest.data(), &size));
  return *Message::Prehashed(state_->prehash, ByteView(digest).first(size),
                             state_->context);
}

}  // namespace pqsign
