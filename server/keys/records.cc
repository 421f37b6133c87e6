#include "server/keys/records.h"

#include <cstddef>
#include <cstdint>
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
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "server/keys/key_info.h"
#include "server/keys/life_cycle.h"
#include "server/keys/record.h"
#include "server/keys/seal.h"

namespace pqsign {
namespace {

absl::Status Alarm(absl::StatusCode code, std::string_view message) {
  LOG_EVERY_N_SEC(ERROR, 1) << message;
  return {code, message};
}

// `record` is authentic, but a newer daemon may have written it.
absl::StatusOr<KeyInfo> ToInfo(const KeyRecord& record) {
  const absl::StatusOr<const Algorithm*> algorithm =
      FindAlgorithm(record.algorithm);
  const std::optional<KeyState> state = ToKeyState(record.state);
  if (!algorithm.ok() || !state ||
      (record.flags & ~KeyRecord::kKnownFlags) != 0) {
    return absl::FailedPreconditionError(
        absl::StrCat("key \"", record.name,
                     "\" has an algorithm, state or flag that needs a newer "
                     "pqsignd"));
  }
  KeyInfo info = {.name = record.name,
                  .version = static_cast<uint32_t>(record.version),
                  .algorithm = *algorithm,
                  .public_key = record.public_key,
                  .settings = {record.Has(KeyRecord::kAllowDeterministic),
                               record.Has(KeyRecord::kVerifyAfterSign)},
                  .imported = record.Has(KeyRecord::kImported),
                  .state = *state,
                  .created_at = absl::FromUnixNanos(record.created_at)};
  if (record.Has(KeyRecord::kBound)) info.settings.context = record.context;
  if (record.destroy_at != KeyRecord::kNever) {
    info.destroy_at = absl::FromUnixNanos(record.destroy_at);
  }
  return info;
}

}  // namespace

absl::Status StoreFailed(const absl::Status& cause) {
  return Alarm(cause.code(),
               absl::StrCat("the key store failed: ", cause.message()));
}

absl::Status Damaged(const KeyRecord& record, std::string_view symptom) {
  return Alarm(absl::StatusCode::kDataLoss,
               absl::StrCat("the stored record of key \"",
                            PrintableName(record.name), "\" ", symptom));
}

absl::StatusOr<KeyRecord> Records::Find(std::string_view name,
                                        uint32_t version) {
  Store& store = folder_.store();
  ABSL_ASSIGN_OR_RETURN(std::vector<KeyRecord> found,
                        store.ListVersions(name, INT64_MAX, 1), StoreFailed(_));
  if (found.empty()) {
    return absl::NotFoundError(
        absl::StrCat("there is no key named \"", name, "\""));
  }
  if (const int64_t newest = found[0].version;
      version != kNewestVersion && version != newest) {
    ABSL_ASSIGN_OR_RETURN(found,
                          store.ListVersions(name, int64_t{version} + 1, 1),
                          StoreFailed(_));
    if (found.empty() || found[0].version != version) {
      return absl::NotFoundError(absl::StrCat("key \"", name,
                                              "\" has no version ", version,
                                              "; its newest is ", newest));
    }
  }
  // The tag binds the record's name, so the database must not pick the record.
  if (found[0].name != name) return Damaged(found[0], "is under another name");
  return std::move(found[0]);
}

absl::StatusOr<Records::Opened> Records::Open(const KeyRecord& record,
                                              SecretBuffer& buffer) {
  const std::optional<ByteView> secret =
      Unseal(folder_.root().key(), record.AssociatedData(),
             record.sealed_secret, buffer.bytes());
  if (!secret) {
    return Damaged(record,
                   "fails authentication: it was damaged or tampered with");
  }
  ABSL_ASSIGN_OR_RETURN(KeyInfo info, ToInfo(record));
  return Opened{std::move(info), *secret};
}

absl::StatusOr<KeyInfo> Records::Authenticate(const KeyRecord& record) {
  SecretBuffer buffer;
  ABSL_ASSIGN_OR_RETURN(Opened opened, Open(record, buffer));
  return std::move(opened.info);
}

void Records::Close(KeyRecord& record, ByteView secret) {
  record.sealed_secret =
      Seal(folder_.root().key(), record.AssociatedData(), secret);
}

absl::StatusOr<KeyInfo> Records::Describe(std::string_view name,
                                          uint32_t version) {
  ABSL_ASSIGN_OR_RETURN(const KeyRecord record, Find(name, version));
  return Authenticate(record);
}

absl::StatusOr<KeyPage> Records::ListKeys(std::string_view after,
                                          size_t limit) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<KeyRecord> records,
                        folder_.store().ListNewest(after, limit + 1),
                        StoreFailed(_));
  if (records.size() <= limit) return ToPage(records);
  KeyPage page = ToPage(std::span(records).first(limit));
  page.next_after = records[limit - 1].name;
  return page;
}

absl::StatusOr<KeyPage> Records::ListVersions(std::string_view name,
                                              int64_t before, size_t limit) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<KeyRecord> records,
                        folder_.store().ListVersions(name, before, limit + 1),
                        StoreFailed(_));
  if (records.size() <= limit) return ToPageOf(name, records);
  ABSL_ASSIGN_OR_RETURN(KeyPage page,
                        ToPageOf(name, std::span(records).first(limit)));
  page.next_after = absl::StrCat(records[limit - 1].version);
  return page;
}

absl::StatusOr<KeyPage> Records::ListLiveVersions(std::string_view name) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<KeyRecord> records,
                        folder_.store().ListLiveVersions(name), StoreFailed(_));
  return ToPageOf(name, records);
}

KeyPage Records::ToPage(std::span<const KeyRecord> records) {
  KeyPage page;
  SecretBuffer buffer;
  for (const KeyRecord& record : records) {
    if (absl::StatusOr<Opened> opened = Open(record, buffer); opened.ok()) {
      page.keys.push_back(std::move(opened->info));
    } else {
      page.unusable.push_back({PrintableName(record.name), opened.status()});
    }
  }
  return page;
}

absl::StatusOr<KeyPage> Records::ToPageOf(std::string_view name,
                                          std::span<const KeyRecord> versions) {
  if (versions.empty()) {
    ABSL_RETURN_IF_ERROR(Find(name, kNewestVersion).status());
  }
  for (const KeyRecord& record : versions) {
    if (record.name != name) return Damaged(record, "is under another name");
  }
  return ToPage(versions);
}

}  // namespace pqsign
