#include "server/keys/root_key.h"

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <utility>

#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "core/secret.h"
#include "server/keys/seal.h"

namespace pqsign {
namespace {

absl::Status Sealed() {
  return absl::UnavailableError(
      "the daemon is sealed: it can use no key until `pqsign unseal` opens it");
}

}  // namespace

void RootKey::Release::operator()(RootKey* root) const {
  if (--root->state_ == kSealed) root->state_.notify_all();
}

absl::Status RootKey::CheckUnsealed() const {
  return sealed() ? Sealed() : absl::OkStatus();
}

absl::StatusOr<RootKey::Hold> RootKey::Use() {
  uint32_t state = state_;
  do {
    if ((state & kSealed) != 0) return Sealed();
  } while (!state_.compare_exchange_weak(state, state + 1));
  return Hold(this);
}

SealingKey RootKey::key() const {
  CHECK_NE(state_ & ~kSealed, 0U) << "the root key is used without a Hold";
  return slot_.bytes().first<kSealingKeySize>();
}

void RootKey::Watch(Watcher watcher) {
  const std::scoped_lock lock(change_mutex_);
  watchers_.emplace_back(std::move(watcher))(sealed());
}

absl::Status RootKey::Require(Loader loader) {
  const std::scoped_lock lock(change_mutex_);
  Loader& kept = loaders_.emplace_back(std::move(loader));
  const absl::StatusOr<Hold> hold = Use();
  return hold.ok() ? kept(key()) : absl::OkStatus();
}

absl::Status RootKey::Unseal(SealingKey key) {
  const std::scoped_lock lock(change_mutex_);
  if (!sealed()) return absl::OkStatus();
  for (Loader& loader : loaders_) ABSL_RETURN_IF_ERROR(loader(key));
  std::ranges::copy(key, slot_.bytes().begin());
  state_ = 0;
  for (Watcher& watcher : watchers_) watcher(/*sealed=*/false);
  return absl::OkStatus();
}

void RootKey::Seal() {
  const std::scoped_lock lock(change_mutex_);
  if (sealed()) return;
  for (uint32_t state = state_ |= kSealed; state != kSealed; state = state_) {
    state_.wait(state);
  }
  Wipe(slot_.bytes());
  for (Watcher& watcher : watchers_) watcher(/*sealed=*/true);
}

}  // namespace pqsign
