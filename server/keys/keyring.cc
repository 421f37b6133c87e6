#include "server/keys/keyring.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/log/log.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "common/algorithm_use.h"
#include "common/key_pair.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "core/secret.h"
#include "server/keys/data_folder.h"
#include "server/keys/key_info.h"
#include "server/keys/record.h"
#include "server/keys/seal.h"
#include "server/memory/block_pool.h"
#include "server/memory/locked_memory.h"
#include "server/memory/stack_secret.h"

namespace pqsign {
namespace {

using SecretBuffer = StackSecret<KeyRecord::kMaxSecretSize>;

// The operator must hear of these failures, as well as the caller.
absl::Status Alarm(absl::StatusCode code, std::string_view message) {
  LOG_EVERY_N_SEC(ERROR, 1) << message;
  return {code, message};
}

absl::Status StoreFailed(const absl::Status& cause) {
  return Alarm(cause.code(),
               absl::StrCat("the key store failed: ", cause.message()));
}

// A damaged name may hold anything.
std::string PrintableName(const KeyRecord& record) {
  return absl::CHexEscape(record.name.substr(0, kMaxKeyNameSize));
}

absl::Status Damaged(const KeyRecord& record, std::string_view symptom) {
  return Alarm(absl::StatusCode::kDataLoss,
               absl::StrCat("the stored record of key \"",
                            PrintableName(record), "\" ", symptom));
}

// `record` is authentic, but a newer daemon may have written it.
absl::StatusOr<KeyInfo> ToInfo(const KeyRecord& record) {
  const absl::StatusOr<const Algorithm*> algorithm =
      FindAlgorithm(record.algorithm);
  if (!algorithm.ok() || record.state != KeyRecord::kEnabled ||
      (record.flags & ~KeyRecord::kKnownFlags) != 0) {
    return absl::FailedPreconditionError(
        absl::StrCat("key \"", record.name,
                     "\" has an algorithm, state or flag that needs a newer "
                     "pqsignd"));
  }
  return KeyInfo{.name = record.name,
                 .version = static_cast<uint32_t>(record.version),
                 .algorithm = *algorithm,
                 .public_key = record.public_key,
                 .allow_deterministic =
                     (record.flags & KeyRecord::kAllowDeterministic) != 0,
                 .imported = (record.flags & KeyRecord::kImported) != 0};
}

}  // namespace

Keyring::Keyring(DataFolder folder, LockedMemory& memory, Backend backend,
                 bool allow_experimental)
    : folder_(std::move(folder)),
      memory_(memory),
      backend_(backend),
      allow_experimental_(allow_experimental),
      cache_(memory.plan().cached_keys) {
  folder_.root().Watch([this](bool /*sealed*/) { ForgetAll(); });
}

absl::Status Keyring::CheckAllowed(const Algorithm& algorithm) const {
  return CheckExperimental(algorithm, allow_experimental_, "pqsignd");
}

std::vector<absl::StatusOr<KeyInfo>> Keyring::Add(
    std::span<const KeySpec> specs) {
  const absl::StatusOr<RootKey::Hold> hold = folder_.root().Use();
  if (!hold.ok()) return {specs.size(), hold.status()};
  std::vector<absl::StatusOr<KeyInfo>> results;
  std::vector<KeyRecord> records;
  for (const KeySpec& spec : specs) {
    absl::StatusOr<KeyRecord> record = MakeRecord(spec);
    // Opening it again shows that what is stored can be read back.
    results.push_back(record.ok() ? Authenticate(*record) : record.status());
    if (results.back().ok()) records.push_back(*std::move(record));
  }

  const absl::StatusOr<std::vector<bool>> inserted =
      folder_.store().Insert(records);
  for (size_t next = 0; absl::StatusOr<KeyInfo>& result : results) {
    if (!result.ok()) continue;
    if (!inserted.ok()) {
      result = StoreFailed(inserted.status());
    } else if (!(*inserted)[next++]) {
      result = absl::AlreadyExistsError(
          absl::StrCat("a key named \"", result->name, "\" already exists"));
    }
  }
  return results;
}

absl::StatusOr<KeyInfo> Keyring::Describe(std::string_view name) {
  ABSL_ASSIGN_OR_RETURN(const RootKey::Hold hold, folder_.root().Use());
  ABSL_ASSIGN_OR_RETURN(const KeyRecord record, FindRecord(name));
  return Authenticate(record);
}

absl::StatusOr<KeyPage> Keyring::List(std::string_view after, size_t limit) {
  ABSL_ASSIGN_OR_RETURN(const RootKey::Hold hold, folder_.root().Use());
  ABSL_ASSIGN_OR_RETURN(std::vector<KeyRecord> records,
                        folder_.store().ListNewest(after, limit + 1),
                        StoreFailed(_));
  KeyPage page;
  if (records.size() > limit) {
    records.pop_back();
    page.next_after = records.back().name;
  }
  for (const KeyRecord& record : records) {
    if (absl::StatusOr<KeyInfo> info = Authenticate(record); info.ok()) {
      page.keys.push_back(*std::move(info));
    } else {
      page.unusable.push_back({PrintableName(record), info.status()});
    }
  }
  return page;
}

absl::StatusOr<Keyring::Resident> Keyring::Load(std::string_view name) {
  if (Resident resident = FindResident(name)) return resident;

  ABSL_ASSIGN_OR_RETURN(const KeyRecord record, FindRecord(name));
  SecretBuffer buffer;
  ABSL_ASSIGN_OR_RETURN(const ByteView secret, Open(record, buffer.bytes()));
  ABSL_ASSIGN_OR_RETURN(KeyInfo info, ToInfo(record));
  BlockPool::Block slot = memory_.TakeSlot();
  const KeyForms forms = (record.flags & KeyRecord::kLongForm) != 0
                             ? KeyForms{.long_form = secret}
                             : KeyForms{.seed = secret};
  ABSL_ASSIGN_OR_RETURN(KeyPair key, Expand(*info.algorithm, forms, slot));
  if (AsText(key.public_key()) != record.public_key) {
    return Damaged(record, "does not expand to its public key");
  }
  auto resident = std::make_shared<const ResidentKey>(
      ResidentKey{std::move(info), std::move(slot), std::move(key)});
  cache_.Insert(name, resident);
  return resident;
}

absl::StatusOr<KeyRecord> Keyring::MakeRecord(const KeySpec& spec) {
  KeyRecord record;
  record.name = spec.name;
  record.version = 1;
  record.algorithm = spec.algorithm->name;
  record.state = KeyRecord::kEnabled;
  if (spec.allow_deterministic) record.flags |= KeyRecord::kAllowDeterministic;

  SecretBuffer buffer;
  KeyForms forms;
  if (!spec.seed.empty()) forms.seed = spec.seed;
  if (!spec.private_key.empty()) forms.long_form = spec.private_key;
  if (forms.seed || forms.long_form) {
    record.flags |= KeyRecord::kImported;
  } else {
    const MutableByteView seed =
        buffer.bytes().first(spec.algorithm->seed_size);
    FillRandom(seed);
    forms.seed = seed;
  }
  if (!forms.seed) record.flags |= KeyRecord::kLongForm;

  const BlockPool::Block slot = memory_.TakeSlot();
  ABSL_ASSIGN_OR_RETURN(const KeyPair key,
                        Expand(*spec.algorithm, forms, slot));
  ABSL_RETURN_IF_ERROR(key.Test());
  record.public_key = AsText(key.public_key());
  record.sealed_secret = Seal(folder_.root().key(), record.AssociatedData(),
                              forms.seed.value_or(spec.private_key));
  return record;
}

absl::StatusOr<KeyRecord> Keyring::FindRecord(std::string_view name) {
  ABSL_ASSIGN_OR_RETURN(std::optional<KeyRecord> record,
                        folder_.store().FindNewest(name), StoreFailed(_));
  if (!record) {
    return absl::NotFoundError(
        absl::StrCat("there is no key named \"", name, "\""));
  }
  // The tag binds the record's name, so the database must not pick the record.
  if (record->name != name) return Damaged(*record, "is under another name");
  return *std::move(record);
}

absl::StatusOr<ByteView> Keyring::Open(const KeyRecord& record,
                                       MutableByteView out) {
  const std::optional<ByteView> secret = Unseal(
      folder_.root().key(), record.AssociatedData(), record.sealed_secret, out);
  if (secret) return *secret;
  return Damaged(record,
                 "fails authentication: it was damaged or tampered with");
}

absl::StatusOr<KeyInfo> Keyring::Authenticate(const KeyRecord& record) {
  SecretBuffer buffer;
  ABSL_RETURN_IF_ERROR(Open(record, buffer.bytes()).status());
  return ToInfo(record);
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
