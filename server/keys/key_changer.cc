#include "server/keys/key_changer.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/log/log.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "core/secret.h"
#include "formats/audit/entry.h"
#include "server/keys/key_info.h"
#include "server/keys/life_cycle.h"
#include "server/keys/record.h"
#include "server/keys/records.h"
#include "server/keys/store.h"

namespace pqsign {
namespace {

constexpr size_t kMostDestroyedAtOnce = 256;

// Asking again for what is so already succeeds, which makes retries safe. But
// a request to bring a key back fails if it brings nothing back.
absl::Status CheckOutcome(const std::vector<KeyInfo>& versions,
                          KeyChange change) {
  const KeyInfo& newest = versions.front();
  if (change == KeyChange::kCancelDestruction &&
      newest.state == KeyState::kDestroyed) {
    return newest.CheckEnabled();
  }
  if (change != KeyChange::kEnable ||
      std::ranges::count(versions, KeyState::kEnabled, &KeyInfo::state) > 0) {
    return absl::OkStatus();
  }
  return absl::FailedPreconditionError(
      absl::StrCat(newest.CheckEnabled().message(),
                   IsScheduled(newest.state) ? ": cancel that first" : "",
                   newest.state == KeyState::kDisabled
                       ? " by itself: name that version to enable it"
                       : ""));
}

AuditEntry DestructionEntry(std::span<const KeyRecord> tombstones,
                            std::string_view outcome) {
  AuditEntry entry("destruction");
  entry.BeginList("items");
  for (const KeyRecord& record : tombstones) {
    entry.BeginObject()
        .Text("key", record.name)
        .Number("version", record.version)
        .Text("outcome", outcome)
        .EndObject();
  }
  return entry.EndList();
}

}  // namespace

absl::StatusOr<std::vector<KeyInfo>> KeyChanger::Apply(std::string_view name,
                                                       uint32_t version,
                                                       KeyChange change) {
  absl::StatusOr<std::vector<KeyInfo>> versions = std::vector<KeyInfo>();
  const absl::Status stored =
      keyring_.folder().store().Update([&]() -> Store::Rows {
        std::vector<KeyRecord> changed;
        versions = Plan(name, version, change, changed);
        if (!versions.ok()) return versions.status();
        return changed;
      });
  ABSL_RETURN_IF_ERROR(versions.status());
  // Even a failed commit may have taken effect. The other changes are to
  // versions that are not cached, and must not cost a key during an outage.
  if (change == KeyChange::kDisable || change == KeyChange::kDestroy) {
    keyring_.Forget(name);
  }
  if (!stored.ok()) return StoreFailed(stored);
  return versions;
}

// A scheduled version is never resident, so the cache needs no attention.
absl::Status KeyChanger::DestroyDue() {
  Store& store = keyring_.folder().store();
  const int64_t now = absl::ToUnixNanos(store.Now());
  for (size_t damaged = 0;;) {
    ABSL_RETURN_IF_ERROR(keyring_.folder().root().CheckUnsealed());
    ABSL_ASSIGN_OR_RETURN(const std::vector<KeyRecord> due,
                          store.ListDue(now, damaged, 1), StoreFailed(_));
    if (due.empty()) break;
    ABSL_RETURN_IF_ERROR(DestroySome(now, damaged));
  }
  if (!store_may_hold_secrets_) return absl::OkStatus();
  if (const absl::Status purged = store.Purge(); !purged.ok()) {
    return StoreFailed(purged);
  }
  store_may_hold_secrets_ = false;
  return absl::OkStatus();
}

absl::StatusOr<std::vector<KeyInfo>> KeyChanger::Plan(
    std::string_view name, uint32_t version, KeyChange change,
    std::vector<KeyRecord>& changed) {
  ABSL_ASSIGN_OR_RETURN(std::vector<Version> selected, Select(name, version));
  std::vector<KeyInfo> versions;
  for (auto& [record, info] : selected) {
    const KeyState next = NextState(info.state, change, version == kWholeKey);
    if (next != info.state) {
      ABSL_ASSIGN_OR_RETURN(info, Move(record, next));
      changed.push_back(std::move(record));
    }
    versions.push_back(std::move(info));
  }
  ABSL_RETURN_IF_ERROR(CheckOutcome(versions, change));
  return versions;
}

absl::Status KeyChanger::DestroySome(int64_t now, size_t& damaged) {
  Store& store = keyring_.folder().store();
  std::vector<KeyRecord> tombstones;
  absl::Status recorded;
  // They are listed within the write, as another replica may cancel one.
  const absl::Status stored = store.Update([&]() -> Store::Rows {
    ABSL_ASSIGN_OR_RETURN(std::vector<KeyRecord> due,
                          store.ListDue(now, damaged, kMostDestroyedAtOnce));
    for (KeyRecord& record : due) {
      // Move authenticates it, so editing the store cannot doom a key.
      const bool is_due =
          record.destroy_at <= now &&
          IsScheduled(ToKeyState(record.state).value_or(KeyState::kEnabled));
      if (is_due && Move(record, KeyState::kDestroyed).ok()) {
        tombstones.push_back(std::move(record));
      } else {
        ++damaged;
      }
    }
    if (tombstones.empty()) return tombstones;
    // Like a caller's change, it is in the audit log before it starts.
    recorded = audit_.Health();
    if (recorded.ok()) {
      recorded = audit_.AppendAndSign(DestructionEntry(tombstones, "BEGUN"));
    }
    if (!recorded.ok()) return recorded;
    return tombstones;
  });
  if (!recorded.ok()) {
    LOG_EVERY_N_SEC(ERROR, 60)
        << "A destruction is put off: " << recorded.message();
    return recorded;
  }
  if (!tombstones.empty()) {
    store_may_hold_secrets_ = true;
    audit_.Append(
        DestructionEntry(tombstones, absl::StatusCodeToString(stored.code())),
        [](const absl::Status&) {});
  }
  if (!stored.ok()) return StoreFailed(stored);
  for (const KeyRecord& record : tombstones) {
    LOG(INFO) << "Destroyed version " << record.version << " of key \""
              << record.name << '"';
  }
  return absl::OkStatus();
}

// Never empty. A damaged version, which cannot be used, does not stand in the
// way of changing the others.
absl::StatusOr<std::vector<KeyChanger::Version>> KeyChanger::Select(
    std::string_view name, uint32_t version) {
  Records& records = keyring_.records();
  std::vector<Version> selected;
  if (version == kWholeKey) {
    ABSL_ASSIGN_OR_RETURN(std::vector<KeyRecord> live,
                          keyring_.folder().store().ListLiveVersions(name),
                          StoreFailed(_));
    for (KeyRecord& record : live) {
      if (record.name != name) continue;
      absl::StatusOr<KeyInfo> info = records.Authenticate(record);
      if (info.ok()) selected.push_back({std::move(record), *std::move(info)});
    }
    if (!selected.empty()) return selected;
  }
  ABSL_ASSIGN_OR_RETURN(KeyRecord record, records.Find(name, version));
  ABSL_ASSIGN_OR_RETURN(KeyInfo info, records.Authenticate(record));
  selected.push_back({std::move(record), std::move(info)});
  return selected;
}

absl::StatusOr<KeyInfo> KeyChanger::Move(KeyRecord& record, KeyState state) {
  Records& records = keyring_.records();
  SecretBuffer buffer;
  ABSL_ASSIGN_OR_RETURN(const Records::Opened was,
                        records.Open(record, buffer));
  record.state = static_cast<int64_t>(state);
  if (state == KeyState::kDestroyed) {
    Wipe(buffer.bytes());  // A tombstone seals as many zeros.
  } else if (!IsScheduled(state)) {
    record.destroy_at = KeyRecord::kNever;
  } else if (!IsScheduled(was.info.state)) {
    record.destroy_at =
        absl::ToUnixNanos(keyring_.folder().store().Now() + destroy_delay_);
  }
  records.Close(record, was.secret);
  return records.Authenticate(record);
}

}  // namespace pqsign
