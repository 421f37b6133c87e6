#include "server/keys/store.h"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/functional/function_ref.h"
#include "absl/memory/memory.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/bytes.h"
#include "server/keys/life_cycle.h"
#include "server/keys/record.h"
#include "server/keys/sqlite.h"
#include "server/system/files.h"

namespace pqsign {
namespace {

namespace fs = std::filesystem;

// The statements here spell these out, so that SQLite can use its index.
static_assert(static_cast<int>(KeyState::kScheduled) == 30 &&
              static_cast<int>(KeyState::kScheduledWithKey) == 31 &&
              static_cast<int>(KeyState::kDestroyed) == 40);

constexpr const char* kSchema[] = {
    "PRAGMA page_size = 16384",  // A 4 KiB page would hold only one key.
    R"(CREATE TABLE store (
         format INTEGER NOT NULL,
         seal_kind TEXT NOT NULL,
         seal_id BLOB NOT NULL,
         threshold INTEGER NOT NULL,
         shares INTEGER NOT NULL,
         sealed_root_key BLOB NOT NULL,
         sealed_recovery_key BLOB
       ) STRICT)",
    R"(CREATE TABLE keys (
         name TEXT NOT NULL,
         version INTEGER NOT NULL,
         algorithm TEXT NOT NULL,
         state INTEGER NOT NULL,
         flags INTEGER NOT NULL,
         public_key BLOB NOT NULL,
         context BLOB NOT NULL,
         created_at INTEGER NOT NULL,
         destroy_at INTEGER NOT NULL,
         sealed_secret BLOB NOT NULL,
         PRIMARY KEY (name, version)
       ) STRICT)",
    "CREATE INDEX scheduled ON keys (destroy_at) WHERE state IN (30, 31)",
};

KeyRecord ToRecord(Sqlite::Row row) {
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

fs::path LogOf(const fs::path& path) { return path.string() + "-wal"; }

absl::StatusOr<SealRecord> SelectSeal(Sqlite& database) {
  SealRecord record;
  ABSL_RETURN_IF_ERROR(database.Run(
      "SELECT seal_kind, seal_id, threshold, shares, sealed_root_key, "
      "sealed_recovery_key FROM store",
      {}, [&](Sqlite::Row row) {
        record = {{row.Bytes(0), row.Bytes(1), row.Integer(2), row.Integer(3)},
                  row.Bytes(4),
                  row.Bytes(5)};
      }));
  return record;
}

absl::Status ReplaceSeal(Sqlite& database, const SealRecord& record) {
  ABSL_RETURN_IF_ERROR(database.Run("DELETE FROM store"));
  const SealInfo& seal = record.seal;
  return database.Run(
      "INSERT INTO store VALUES (?, ?, ?, ?, ?, ?, ?)",
      {kStoreFormat, seal.kind, AsBytes(seal.id), seal.threshold, seal.shares,
       AsBytes(record.sealed_root_key), AsBytes(record.sealed_recovery_key)});
}

absl::StatusOr<SealRecord> Inspect(Sqlite& database) {
  // The format comes first: a newer one may have changed all the rest.
  std::vector<int64_t> formats;
  ABSL_RETURN_IF_ERROR(database.Run(
      "SELECT format FROM store", {},
      [&](Sqlite::Row row) { formats.push_back(row.Integer(0)); }));
  if (formats.size() != 1 || formats[0] < 1) {
    return absl::DataLossError("it has no single format number");
  }
  if (formats[0] > kStoreFormat) {
    return absl::FailedPreconditionError(absl::StrCat(
        "it has format ", formats[0], ", and this pqsignd reads up to format ",
        kStoreFormat, ". Use a newer pqsignd"));
  }

  std::string verdict;
  ABSL_RETURN_IF_ERROR(
      database.Run("PRAGMA integrity_check(1)", {},
                   [&](Sqlite::Row row) { verdict = row.Bytes(0); }));
  if (verdict != "ok") return absl::DataLossError(absl::CHexEscape(verdict));
  ABSL_RETURN_IF_ERROR(database.Run(
      "SELECT name, version, algorithm, state, flags, public_key, "
      "context, created_at, destroy_at, sealed_secret FROM keys LIMIT 0"));

  return SelectSeal(database);
}

absl::Status CannotOpen(const fs::path& path, const absl::Status& cause) {
  return {cause.code(),
          absl::IsDataLoss(cause)
              ? absl::StrCat("the key store ", path.string(), " is damaged (",
                             cause.message(), "). Restore it from a backup")
              : absl::StrCat("cannot open the key store ", path.string(), ": ",
                             cause.message())};
}

}  // namespace

Store::Store(Sqlite writer, Sqlite reader)
    : writer_(std::move(writer)), reader_(std::move(reader)) {}

bool Store::ExistsAt(const fs::path& path) {
  return Exists(path) || Exists(LogOf(path));
}

absl::Status Store::Create(const fs::path& path, const SealRecord& seal) {
  ABSL_ASSIGN_OR_RETURN(Sqlite database, Sqlite::InMemory());
  for (const char* statement : kSchema) {
    ABSL_RETURN_IF_ERROR(database.Run(statement));
  }
  ABSL_RETURN_IF_ERROR(ReplaceSeal(database, seal));
  ABSL_ASSIGN_OR_RETURN(const std::string image, database.Serialize());
  return CreateFile(path, AsBytes(image));
}

absl::StatusOr<std::unique_ptr<Store>> Store::Open(
    const fs::path& path,
    absl::FunctionRef<absl::Status(const SealRecord&)> unseal) {
  // SQLite would take an empty file for a new database, and delete its log.
  std::error_code ignored;
  if (!Exists(path) || fs::file_size(path, ignored) == 0) {
    return CannotOpen(path, absl::DataLossError("it is missing or empty"));
  }
  ABSL_ASSIGN_OR_RETURN(Sqlite writer, Sqlite::Open(path), CannotOpen(path, _));
  // On a refusal, a log left by a crash stays as it is, and a new one goes.
  writer.SetCheckpointOnClose(!Exists(LogOf(path)));
  ABSL_ASSIGN_OR_RETURN(const SealRecord seal, Inspect(writer),
                        CannotOpen(path, _));
  ABSL_RETURN_IF_ERROR(unseal(seal));

  writer.SetCheckpointOnClose(true);
  // The read opens a new store's log, without which a checkpoint fails.
  for (const char* setting :
       {"PRAGMA journal_mode = WAL", "PRAGMA synchronous = FULL",
        "PRAGMA secure_delete = ON", "SELECT format FROM store"}) {
    if (const absl::Status status = writer.Run(setting); !status.ok()) {
      return CannotOpen(path, status);
    }
  }
  ABSL_ASSIGN_OR_RETURN(Sqlite reader, Sqlite::Open(path), CannotOpen(path, _));
  return absl::WrapUnique(new Store(std::move(writer), std::move(reader)));
}

absl::Status Store::Transact(absl::FunctionRef<absl::Status()> body) {
  const std::scoped_lock lock(writer_mutex_);
  ABSL_RETURN_IF_ERROR(writer_.Run("BEGIN IMMEDIATE"));
  // After some errors SQLite has rolled back already, and this one fails.
  absl::Cleanup roll_back = [this] { writer_.Run("ROLLBACK").IgnoreError(); };
  ABSL_RETURN_IF_ERROR(body());
  ABSL_RETURN_IF_ERROR(writer_.Run("COMMIT"));
  std::move(roll_back).Cancel();
  return absl::OkStatus();
}

absl::StatusOr<bool> Store::InsertOne(const KeyRecord& record) {
  bool inserted = false;
  ABSL_RETURN_IF_ERROR(writer_.Run(
      "INSERT INTO keys VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
      "ON CONFLICT DO NOTHING RETURNING version",
      {record.name, record.version, record.algorithm, record.state,
       record.flags, AsBytes(record.public_key), AsBytes(record.context),
       record.created_at, record.destroy_at, AsBytes(record.sealed_secret)},
      [&](Sqlite::Row) { inserted = true; }));
  return inserted;
}

absl::StatusOr<std::vector<bool>> Store::Insert(
    std::span<const KeyRecord> records) {
  std::vector<bool> inserted;
  ABSL_RETURN_IF_ERROR(Transact([&]() -> absl::Status {
    for (const KeyRecord& record : records) {
      // A backup that left out a damaged version can have made a gap.
      bool is_next = true;
      ABSL_RETURN_IF_ERROR(writer_.Run(
          "SELECT 1 FROM keys WHERE name = ? AND version >= ? LIMIT 1",
          {record.name, record.version},
          [&](Sqlite::Row) { is_next = false; }));
      if (is_next) {
        ABSL_RETURN_IF_ERROR(InsertOne(record).status());
      }
      inserted.push_back(is_next);
    }
    return absl::OkStatus();
  }));
  return inserted;
}

absl::Status Store::Update(std::span<const KeyRecord> records) {
  if (records.empty()) return absl::OkStatus();
  return Transact([&]() -> absl::Status {
    for (const KeyRecord& record : records) {
      ABSL_RETURN_IF_ERROR(writer_.Run(
          "UPDATE keys SET state = ?, destroy_at = ?, sealed_secret = ? "
          "WHERE name = ? AND version = ?",
          {record.state, record.destroy_at, AsBytes(record.sealed_secret),
           record.name, record.version}));
    }
    return absl::OkStatus();
  });
}

absl::Status Store::Merge(absl::FunctionRef<absl::Status(Merger)> source) {
  const auto merge = [this](const KeyRecord& record) -> absl::StatusOr<bool> {
    ABSL_ASSIGN_OR_RETURN(const bool inserted, InsertOne(record));
    if (inserted) return true;
    bool differs = false;
    ABSL_RETURN_IF_ERROR(writer_.Run(
        "SELECT public_key FROM keys WHERE name = ? AND version = ?",
        {record.name, record.version},
        [&](Sqlite::Row row) { differs = row.Bytes(0) != record.public_key; }));
    if (!differs) return false;
    return absl::AlreadyExistsError(absl::StrCat(
        "version ", record.version, " of key \"", absl::CHexEscape(record.name),
        "\" is one key in this store and another in the backup. Restore into "
        "an empty data folder"));
  };
  return Transact([&] { return source(merge); });
}

absl::StatusOr<SealRecord> Store::ReadSeal() {
  const std::scoped_lock lock(reader_mutex_);
  return SelectSeal(reader_);
}

absl::Status Store::WriteSeal(const SealRecord& seal) {
  ABSL_RETURN_IF_ERROR(Transact([&] { return ReplaceSeal(writer_, seal); }));
  // The change stands even if this fails, and a later checkpoint finishes it.
  PurgeLog().IgnoreError();
  return absl::OkStatus();
}

absl::Status Store::PurgeLog() {
  const std::scoped_lock lock(writer_mutex_, reader_mutex_);
  return writer_.Run("PRAGMA wal_checkpoint(TRUNCATE)");
}

Store::Rows Store::ListAll(std::string_view name, int64_t version,
                           size_t limit) {
  return Select(
      "SELECT * FROM keys WHERE (name, version) > (?, ?) "
      "ORDER BY name, version LIMIT ?",
      {name, version, static_cast<int64_t>(limit)});
}

Store::Rows Store::ListNewest(std::string_view after, size_t limit) {
  return Select(
      "SELECT * FROM keys AS this WHERE name > ? AND version = "
      "(SELECT max(version) FROM keys WHERE name = this.name) "
      "ORDER BY name LIMIT ?",
      {after, static_cast<int64_t>(limit)});
}

Store::Rows Store::ListVersions(std::string_view name, int64_t before,
                                size_t limit) {
  return Select(
      "SELECT * FROM keys WHERE name = ? AND version < ? "
      "ORDER BY version DESC LIMIT ?",
      {name, before, static_cast<int64_t>(limit)});
}

Store::Rows Store::ListLiveVersions(std::string_view name) {
  return Select(
      "SELECT * FROM keys WHERE name = ? AND state != 40 ORDER BY version DESC",
      {name});
}

Store::Rows Store::ListDue(int64_t time, size_t skip, size_t limit) {
  return Select(
      "SELECT * FROM keys WHERE state IN (30, 31) AND destroy_at <= ? "
      "ORDER BY destroy_at LIMIT ? OFFSET ?",
      {time, static_cast<int64_t>(limit), static_cast<int64_t>(skip)});
}

Store::Rows Store::Select(const char* sql,
                          std::initializer_list<Sqlite::Argument> arguments) {
  const std::scoped_lock lock(reader_mutex_);
  std::vector<KeyRecord> records;
  ABSL_RETURN_IF_ERROR(reader_.Run(sql, arguments, [&](Sqlite::Row row) {
    records.push_back(ToRecord(row));
  }));
  return records;
}

}  // namespace pqsign
