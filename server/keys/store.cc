#include "server/keys/store.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/bytes.h"
#include "server/database/database.h"
#include "server/keys/life_cycle.h"
#include "server/keys/record.h"

namespace pqsign {
namespace {

using Row = Database::Row;
using Runs = std::vector<Database::Arguments>;

// The statements spell these out, so that the database can use its index.
static_assert(static_cast<int>(KeyState::kScheduled) == 30 &&
              static_cast<int>(KeyState::kScheduledWithKey) == 31 &&
              static_cast<int>(KeyState::kDestroyed) == 40);

KeyRecord ToRecord(const Row& row) {
  return {.name = row.Bytes(0),
          .version = row.Integer(1),
          .algorithm = row.Bytes(2),
          .state = row.Integer(3),
          .flags = row.Integer(4),
          .public_key = row.Bytes(5),
          .context = row.Bytes(6),
          .created_at = row.Integer(7),
          .destroy_at = row.Integer(8),
          .sealed_secret = row.Bytes(9)};
}

Database::Arguments ToColumns(const KeyRecord& record) {
  return {record.name,
          record.version,
          record.algorithm,
          record.state,
          record.flags,
          AsBytes(record.public_key),
          AsBytes(record.context),
          record.created_at,
          record.destroy_at,
          AsBytes(record.sealed_secret)};
}

}  // namespace

Store::Store(std::unique_ptr<Database> writer, std::unique_ptr<Database> reader)
    : writer_(std::move(writer)), reader_(std::move(reader)) {}

absl::StatusOr<std::vector<bool>> Store::Insert(
    std::span<const KeyRecord> records) {
  std::vector<bool> inserted;
  if (records.empty()) return inserted;
  ABSL_RETURN_IF_ERROR(Write([&](Database&) -> absl::Status {
    // A backup that left out a damaged version can have made a gap.
    ABSL_ASSIGN_OR_RETURN(
        inserted,
        Add("INSERT INTO keys SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9, $10 "
            "WHERE NOT EXISTS "
            "(SELECT 1 FROM keys WHERE name = $1 AND version >= $2) "
            "RETURNING version",
            records));
    return absl::OkStatus();
  }));
  return inserted;
}

absl::Status Store::Update(absl::FunctionRef<Rows()> decide) {
  return Write([&](Database& writer) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const std::vector<KeyRecord> records, decide());
    Runs changes;
    Runs names;
    for (const KeyRecord& record : records) {
      changes.push_back({record.state, record.destroy_at,
                         AsBytes(record.sealed_secret), record.name,
                         record.version});
      names.push_back({record.name});
    }
    ABSL_RETURN_IF_ERROR(writer.RunEach(
        "UPDATE keys SET state = $1, destroy_at = $2, sealed_secret = $3 "
        "WHERE name = $4 AND version = $5",
        changes, [](size_t, const Row&) {}));
    return Outdate(writer, names);
  });
}

absl::Status Store::UpdateSeal(
    absl::FunctionRef<absl::StatusOr<SealRecord>()> decide) {
  ABSL_RETURN_IF_ERROR(Write([&](Database& writer) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const SealRecord seal, decide());
    return ReplaceSeal(writer, seal);
  }));
  // The change stands even if this fails, and a later purge finishes it.
  Purge().IgnoreError();
  return absl::OkStatus();
}

absl::Status Store::Merge(absl::FunctionRef<absl::Status(Merger)> source) {
  const auto merge = [this](std::span<const KeyRecord> records) {
    return MergeSome(records);
  };
  return Write([&](Database&) { return source(merge); });
}

Store::Rows Store::ListNewest(std::string_view after, size_t limit) {
  return Select(
      "SELECT * FROM keys AS this WHERE name > $1 AND version = "
      "(SELECT max(version) FROM keys WHERE name = this.name) "
      "ORDER BY name LIMIT $2",
      {after, static_cast<int64_t>(limit)});
}

Store::Rows Store::ListAll(std::string_view name, int64_t version,
                           size_t limit) {
  return Select(
      "SELECT * FROM keys WHERE (name, version) > ($1, $2) "
      "ORDER BY name, version LIMIT $3",
      {name, version, static_cast<int64_t>(limit)});
}

Store::Rows Store::ListVersions(std::string_view name, int64_t before,
                                size_t limit) {
  return Select(
      "SELECT * FROM keys WHERE name = $1 AND version < $2 "
      "ORDER BY version DESC LIMIT $3",
      {name, before, static_cast<int64_t>(limit)});
}

Store::Rows Store::ListLiveVersions(std::string_view name) {
  return Select(
      "SELECT * FROM keys WHERE name = $1 AND state != 40 "
      "ORDER BY version DESC",
      {name});
}

Store::Rows Store::ListDue(int64_t time, size_t skip, size_t limit) {
  return Select(
      "SELECT * FROM keys WHERE state IN (30, 31) AND destroy_at <= $1 "
      "ORDER BY destroy_at LIMIT $2 OFFSET $3",
      {time, static_cast<int64_t>(limit), static_cast<int64_t>(skip)});
}

absl::StatusOr<SealRecord> Store::ReadSeal() { return Read(SelectSeal); }

absl::Status Store::CheckFormat(int64_t format) {
  if (format < 1) return absl::DataLossError("it has no single format number");
  if (format <= kStoreFormat) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "it has format ", format, ", and this pqsignd reads up to format ",
      kStoreFormat, ". Use a newer pqsignd"));
}

absl::Status Store::CheckFormat(Database& database) {
  std::vector<int64_t> formats;
  ABSL_RETURN_IF_ERROR(
      database.Run("SELECT format FROM store", {},
                   [&](const Row& row) { formats.push_back(row.Integer(0)); }));
  ABSL_RETURN_IF_ERROR(CheckFormat(formats.size() == 1 ? formats[0] : 0));
  return database.Run(
      "SELECT name, version, algorithm, state, flags, public_key, "
      "context, created_at, destroy_at, sealed_secret FROM keys LIMIT 0");
}

absl::StatusOr<SealRecord> Store::SelectSeal(Database& database) {
  SealRecord record;
  ABSL_RETURN_IF_ERROR(database.Run(
      "SELECT seal_kind, seal_id, threshold, shares, sealed_root_key, "
      "sealed_recovery_key FROM store",
      {}, [&](const Row& row) {
        record = {{row.Bytes(0), row.Bytes(1), row.Integer(2), row.Integer(3)},
                  row.Bytes(4),
                  row.Bytes(5)};
      }));
  return record;
}

absl::Status Store::ReplaceSeal(Database& database, const SealRecord& record) {
  ABSL_RETURN_IF_ERROR(database.Run("DELETE FROM store"));
  const SealInfo& seal = record.seal;
  return database.Run(
      "INSERT INTO store VALUES ($1, $2, $3, $4, $5, $6, $7)",
      {kStoreFormat, seal.kind, AsBytes(seal.id), seal.threshold, seal.shares,
       AsBytes(record.sealed_root_key), AsBytes(record.sealed_recovery_key)});
}

absl::Status Store::CannotOpen(std::string_view where,
                               const absl::Status& cause) {
  return {cause.code(),
          absl::IsDataLoss(cause)
              ? absl::StrCat("the key store ", where, " is damaged (",
                             cause.message(), "). Restore it from a backup")
              : absl::StrCat("cannot open the key store ", where, ": ",
                             cause.message())};
}

absl::Status Store::Write(absl::FunctionRef<absl::Status(Database&)> body) {
  const std::scoped_lock lock(writer_mutex_);
  return writer_->Transact([&]() -> absl::Status {
    ABSL_RETURN_IF_ERROR(TakeTurn(*writer_));
    return body(*writer_);
  });
}

absl::Status Store::RunAlone(const char* sql) {
  const std::scoped_lock lock(writer_mutex_, reader_mutex_);
  return writer_->Run(sql);
}

absl::StatusOr<std::vector<bool>> Store::Add(
    const char* sql, std::span<const KeyRecord> records) {
  Runs rows;
  for (const KeyRecord& record : records) rows.push_back(ToColumns(record));
  std::vector<bool> added(records.size());
  Runs outdated;
  ABSL_RETURN_IF_ERROR(writer_->RunEach(sql, rows, [&](size_t run, const Row&) {
    added[run] = true;
    // A first version is newer than nothing that could be cached.
    if (records[run].version > 1) outdated.push_back({records[run].name});
  }));
  ABSL_RETURN_IF_ERROR(Outdate(*writer_, outdated));
  return added;
}

absl::StatusOr<int64_t> Store::MergeSome(std::span<const KeyRecord> records) {
  ABSL_ASSIGN_OR_RETURN(
      const std::vector<bool> added,
      Add("INSERT INTO keys VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) "
          "ON CONFLICT DO NOTHING RETURNING version",
          records));
  Runs kept;
  for (size_t i = 0; i < records.size(); ++i) {
    if (added[i]) continue;
    kept.push_back(
        {records[i].name, records[i].version, AsBytes(records[i].public_key)});
  }
  absl::Status clash;
  ABSL_RETURN_IF_ERROR(writer_->RunEach(
      "SELECT name, version FROM keys "
      "WHERE name = $1 AND version = $2 AND public_key != $3",
      kept, [&](size_t, const Row& row) {
        clash.Update(absl::AlreadyExistsError(absl::StrCat(
            "version ", row.Integer(1), " of key \"",
            absl::CHexEscape(row.Bytes(0)),
            "\" is one key in this store and another in the backup. Restore "
            "into an empty store")));
      }));
  ABSL_RETURN_IF_ERROR(clash);
  return static_cast<int64_t>(records.size() - kept.size());
}

Store::Rows Store::Select(const char* sql,
                          const Database::Arguments& arguments) {
  return Read([&](Database& reader) -> Rows {
    std::vector<KeyRecord> records;
    ABSL_RETURN_IF_ERROR(reader.Run(sql, arguments, [&](const Row& row) {
      records.push_back(ToRecord(row));
    }));
    return records;
  });
}

}  // namespace pqsign
