#include "client/pkcs11/known_keys.h"

#include <cstddef>
#include <mutex>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "core/bytes.h"
#include "openssl/sha.h"

namespace pqsign::pkcs11 {
namespace {

// Each holds its expanded matrix, of tens of KiB.
constexpr size_t kMostKeys = 256;

}  // namespace

Fingerprint FingerprintOf(const v1::Key& key) {
  const ByteView raw = AsBytes(key.public_key());
  Fingerprint fingerprint;
  SHA256(raw.data(), raw.size(), fingerprint.data());
  return fingerprint;
}

absl::StatusOr<KnownKey> KnownKeys::Get(const KeyFacts& facts) {
  const Id id = IdOf(facts);
  {
    const std::scoped_lock lock(mutex_);
    const auto known = keys_.find(id);
    if (known != keys_.end()) return known->second;
  }
  ABSL_ASSIGN_OR_RETURN(
      const v1::GetKeyResponse found,
      client_.GetKeyToSignWith(facts.name.view(), facts.version));
  if (FingerprintOf(found.key()) != facts.fingerprint) {
    return absl::NotFoundError(absl::StrCat(
        "version ", facts.version, " of ", facts.name.view(),
        " is now another key than the one that this handle stands for"));
  }
  ABSL_ASSIGN_OR_RETURN(const VerifyingKey key, ToVerifyingKey(found.key()));
  const std::scoped_lock lock(mutex_);
  if (keys_.size() >= kMostKeys) keys_.erase(keys_.begin());
  return keys_.insert_or_assign(id, KnownKey{key, found.signs_mu()})
      .first->second;
}

void KnownKeys::Forget(const KeyFacts& facts) {
  const std::scoped_lock lock(mutex_);
  keys_.erase(IdOf(facts));
}

}  // namespace pqsign::pkcs11
