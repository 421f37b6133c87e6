#include "server/keys/key_maker.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "common/key_pair.h"
#include "common/limits.h"
#include "core/bytes.h"
#include "core/kem.h"
#include "core/secret.h"
#include "formats/custody.h"
#include "formats/wrapped_key.h"
#include "server/keys/key_info.h"
#include "server/keys/life_cycle.h"
#include "server/keys/record.h"
#include "server/keys/records.h"
#include "server/keys/seal.h"
#include "server/memory/block_pool.h"
#include "server/memory/stack_secret.h"

namespace pqsign {
namespace {

int64_t FlagsOf(const KeySpec& spec) {
  const auto flag = [](bool set, int64_t bit) { return set ? bit : 0; };
  const KeySettings& settings = spec.settings;
  return flag(settings.allow_deterministic, KeyRecord::kAllowDeterministic) |
         flag(!spec.wrapped.empty(), KeyRecord::kImported) |
         flag(spec.is_long_form, KeyRecord::kLongForm) |
         flag(settings.verify_after_sign, KeyRecord::kVerifyAfterSign) |
         flag(settings.context.has_value(), KeyRecord::kBound);
}

}  // namespace

std::vector<absl::StatusOr<KeyInfo>> KeyMaker::Add(
    std::span<const KeySpec> specs) {
  return Insert(specs, 1);
}

absl::StatusOr<KeyInfo> KeyMaker::Rotate(std::string_view name,
                                         uint32_t expected) {
  Records& records = keyring_.records();
  ABSL_ASSIGN_OR_RETURN(const KeyInfo newest,
                        records.Describe(name, kNewestVersion));
  if (expected != kNewestVersion && expected != newest.version) {
    return absl::AbortedError(absl::StrCat("the newest version of key \"", name,
                                           "\" is ", newest.version, ", not ",
                                           expected));
  }
  ABSL_ASSIGN_OR_RETURN(const KeyPage live, records.ListLiveVersions(name));
  if (live.keys.size() >= kMaxLiveVersions) {
    return absl::FailedPreconditionError(
        absl::StrCat("key \"", name, "\" has ", kMaxLiveVersions,
                     " versions, which is the limit: destroy old ones first"));
  }
  const KeySpec spec = {name, newest.algorithm, newest.settings};
  absl::StatusOr<KeyInfo> made = Insert({&spec, 1}, newest.version + 1).front();
  keyring_.Forget(name);  // Even a failed commit may have taken effect.
  if (absl::IsAlreadyExists(made.status())) {
    return absl::AbortedError(
        absl::StrCat("another call has just rotated key \"", name, "\""));
  }
  return made;
}

absl::StatusOr<std::string> KeyMaker::WrappingKey() {
  StackSecret<DecapsulationKey::kStorageSize> storage;
  ABSL_ASSIGN_OR_RETURN(const DecapsulationKey key,
                        DeriveWrappingKey(storage.bytes()));
  return std::string(AsText(key.encapsulation_key().encoded()));
}

std::vector<absl::StatusOr<KeyInfo>> KeyMaker::Insert(
    std::span<const KeySpec> specs, uint32_t version) {
  std::vector<absl::StatusOr<KeyInfo>> results;
  std::vector<KeyRecord> records;
  for (const KeySpec& spec : specs) {
    absl::StatusOr<KeyRecord> record = MakeRecord(spec, version);
    // Opening it again shows that what is stored can be read back.
    results.push_back(record.ok() ? keyring_.records().Authenticate(*record)
                                  : record.status());
    if (results.back().ok()) records.push_back(*std::move(record));
  }

  const absl::StatusOr<std::vector<bool>> inserted =
      keyring_.folder().store().Insert(records);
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

absl::StatusOr<KeyRecord> KeyMaker::MakeRecord(const KeySpec& spec,
                                               uint32_t version) {
  SecretBuffer buffer;
  ABSL_RETURN_IF_ERROR(keyring_.CheckAllowed(*spec.algorithm));
  ABSL_ASSIGN_OR_RETURN(const ByteView secret, ObtainSecret(spec, buffer));
  const KeyForms forms = spec.is_long_form ? KeyForms{.long_form = secret}
                                           : KeyForms{.seed = secret};
  const BlockPool::Block slot = memory_.TakeSlot();
  ABSL_ASSIGN_OR_RETURN(const KeyPair key,
                        keyring_.Expand(*spec.algorithm, forms, slot));
  ABSL_RETURN_IF_ERROR(key.Test());

  KeyRecord record = {.name = std::string(spec.name),
                      .version = version,
                      .algorithm = std::string(spec.algorithm->name),
                      .state = static_cast<int64_t>(KeyState::kEnabled),
                      .flags = FlagsOf(spec),
                      .public_key = std::string(AsText(key.public_key())),
                      .context = spec.settings.context.value_or(""),
                      .created_at = absl::ToUnixNanos(absl::Now())};
  keyring_.records().Close(record, secret);
  return record;
}

absl::StatusOr<ByteView> KeyMaker::ObtainSecret(const KeySpec& spec,
                                                SecretBuffer& buffer) {
  if (spec.wrapped.empty()) {
    const MutableByteView seed =
        buffer.bytes().first(spec.algorithm->seed_size);
    FillRandom(seed);
    return seed;
  }
  StackSecret<DecapsulationKey::kStorageSize> storage;
  ABSL_ASSIGN_OR_RETURN(const DecapsulationKey key,
                        DeriveWrappingKey(storage.bytes()));
  return UnwrapKey(
      key, {spec.name, *spec.algorithm, spec.settings, spec.is_long_form},
      spec.wrapped, buffer.bytes());
}

// It follows from the root key, so it takes no storage, and an import can be
// wrapped long before it is sent.
absl::StatusOr<DecapsulationKey> KeyMaker::DeriveWrappingKey(
    DecapsulationKey::Storage storage) {
  StackSecret<32> seed;
  DeriveSeed(keyring_.folder().root().key(), "pqsign wrapping key",
             seed.bytes());
  return DecapsulationKey::FromSeed(CustodyKem(), seed.bytes(), storage);
}

}  // namespace pqsign
