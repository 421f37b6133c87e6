#include "server/keys/keyring.h"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "common/algorithm_use.h"
#include "common/key_pair.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "server/keys/data_folder.h"
#include "server/keys/key_info.h"
#include "server/keys/record.h"
#include "server/keys/records.h"
#include "server/memory/block_pool.h"
#include "server/memory/locked_memory.h"

namespace pqsign {
namespace {

// The newest version is cached under its bare name. No name has an @.
std::string OlderEntry(std::string_view name, uint32_t version) {
  return absl::StrCat(name, "@", version);
}

std::string EntryOf(const ResidentKey& key) {
  return key.is_newest ? key.info.name
                       : OlderEntry(key.info.name, key.info.version);
}

}  // namespace

Keyring::Keyring(DataFolder folder, LockedMemory& memory, Backend backend,
                 bool allow_experimental)
    : folder_(std::move(folder)),
      records_(folder_),
      memory_(memory),
      backend_(backend),
      allow_experimental_(allow_experimental),
      cache_(memory.plan().cached_keys) {
  folder_.root().Watch([this](bool /*sealed*/) { ForgetAll(); });
}

absl::Status Keyring::CheckAllowed(const Algorithm& algorithm) const {
  return CheckExperimental(algorithm, allow_experimental_, "pqsignd");
}

Keyring::Resident Keyring::FindResident(std::string_view name,
                                        uint32_t version) {
  Resident newest = cache_.Find(name);
  if (version == kNewestVersion ||
      (newest && newest->info.version == version)) {
    return newest;
  }
  return cache_.Find(OlderEntry(name, version));
}

absl::StatusOr<Keyring::Resident> Keyring::Load(std::string_view name,
                                                uint32_t version) {
  if (Resident resident = FindResident(name, version)) return resident;

  ABSL_ASSIGN_OR_RETURN(KeyRecord record, records_.Find(name, kNewestVersion));
  const bool is_newest = version == kNewestVersion || version == record.version;
  if (!is_newest) {
    ABSL_ASSIGN_OR_RETURN(record, records_.Find(name, version));
  }
  SecretBuffer buffer;
  ABSL_ASSIGN_OR_RETURN(Records::Opened opened, records_.Open(record, buffer));
  ABSL_RETURN_IF_ERROR(opened.info.CheckEnabled());
  BlockPool::Block slot = memory_.TakeSlot();
  const KeyForms forms = record.Has(KeyRecord::kLongForm)
                             ? KeyForms{.long_form = opened.secret}
                             : KeyForms{.seed = opened.secret};
  ABSL_ASSIGN_OR_RETURN(KeyPair key,
                        Expand(*opened.info.algorithm, forms, slot));
  if (AsText(key.public_key()) != record.public_key) {
    return Damaged(record, "does not expand to its public key");
  }
  auto resident = std::make_shared<const ResidentKey>(ResidentKey{
      std::move(opened.info), is_newest, std::move(slot), std::move(key)});
  cache_.Insert(EntryOf(*resident), resident);
  return resident;
}

absl::StatusOr<KeyInfo> Keyring::Describe(std::string_view name,
                                          uint32_t version) {
  absl::StatusOr<KeyInfo> stored = records_.Describe(name, version);
  if (!absl::IsUnavailable(stored.status())) return stored;
  const Use use(*this);
  const Resident resident =
      lease_.Check().ok() ? FindResident(name, version) : nullptr;
  if (resident == nullptr) return stored;
  return resident->info;
}

void Keyring::Drop(const ResidentKey& key) {
  cache_.EraseIf([&key](const ResidentKey& other) { return &other == &key; });
}

void Keyring::Forget(const absl::flat_hash_set<std::string>& names) {
  const absl::WriterMutexLock lock(in_use_);
  cache_.EraseIf(
      [&](const ResidentKey& key) { return names.contains(key.info.name); });
}

void Keyring::ForgetAll() {
  const absl::WriterMutexLock lock(in_use_);
  cache_.Clear();
}

absl::StatusOr<KeyPair> Keyring::Expand(const Algorithm& algorithm,
                                        const KeyForms& forms,
                                        const BlockPool::Block& slot) {
  ABSL_RETURN_IF_ERROR(CheckAllowed(algorithm));
  return KeyPair::Expand(algorithm, forms,
                         slot.bytes().first<SigningKey::kStorageSize>(),
                         backend_);
}

}  // namespace pqsign
