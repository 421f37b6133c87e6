#include "server/keys/sqlite_store.h"

#include <filesystem>
#include <memory>
#include <string>
#include <system_error>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "core/bytes.h"
#include "server/database/database.h"
#include "server/database/sqlite.h"
#include "server/system/files.h"

namespace pqsign {
namespace {

namespace fs = std::filesystem;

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

fs::path LogOf(const fs::path& path) { return path.string() + "-wal"; }

}  // namespace

bool SqliteStore::ExistsAt(const fs::path& path) {
  return Exists(path) || Exists(LogOf(path));
}

absl::StatusOr<std::unique_ptr<SqliteStore>> SqliteStore::Open(
    const fs::path& path, const Keeper& keeper) {
  if (!ExistsAt(path)) {
    ABSL_ASSIGN_OR_RETURN(const SealRecord seal, keeper.new_seal());
    ABSL_RETURN_IF_ERROR(Create(path, seal));
  }
  const std::string& where = path.native();
  // SQLite would take an empty file for a new database, and delete its log.
  std::error_code ignored;
  if (!Exists(path) || fs::file_size(path, ignored) == 0) {
    return CannotOpen(where, absl::DataLossError("it is missing or empty"));
  }
  ABSL_ASSIGN_OR_RETURN(std::unique_ptr<Sqlite> writer, Sqlite::Open(path),
                        CannotOpen(where, _));
  // On a refusal, a log left by a crash stays as it is, and a new one goes.
  writer->SetCheckpointOnClose(!Exists(LogOf(path)));
  ABSL_ASSIGN_OR_RETURN(const SealRecord seal, Inspect(*writer),
                        CannotOpen(where, _));
  ABSL_RETURN_IF_ERROR(keeper.unseal(seal));

  writer->SetCheckpointOnClose(true);
  writer->CheckpointEachCommit();
  // The read opens a new store's log, without which a checkpoint fails.
  for (const char* setting :
       {"PRAGMA journal_mode = WAL", "PRAGMA synchronous = FULL",
        "PRAGMA secure_delete = ON", "SELECT format FROM store"}) {
    if (const absl::Status status = writer->Run(setting); !status.ok()) {
      return CannotOpen(where, status);
    }
  }
  ABSL_ASSIGN_OR_RETURN(std::unique_ptr<Sqlite> reader, Sqlite::Open(path),
                        CannotOpen(where, _));
  return absl::WrapUnique(
      new SqliteStore(std::move(writer), std::move(reader)));
}

absl::Status SqliteStore::Purge() {
  return RunAlone("PRAGMA wal_checkpoint(TRUNCATE)");
}

absl::Status SqliteStore::Create(const fs::path& path, const SealRecord& seal) {
  ABSL_ASSIGN_OR_RETURN(const std::unique_ptr<Sqlite> database,
                        Sqlite::InMemory());
  for (const char* statement : kSchema) {
    ABSL_RETURN_IF_ERROR(database->Run(statement));
  }
  ABSL_RETURN_IF_ERROR(ReplaceSeal(*database, seal));
  ABSL_ASSIGN_OR_RETURN(const std::string image, database->Serialize());
  return CreateFile(path, AsBytes(image));
}

absl::StatusOr<SealRecord> SqliteStore::Inspect(Database& database) {
  ABSL_RETURN_IF_ERROR(CheckFormat(database));
  std::string verdict;
  ABSL_RETURN_IF_ERROR(
      database.Run("PRAGMA integrity_check(1)", {},
                   [&](const Database::Row& row) { verdict = row.Bytes(0); }));
  if (verdict != "ok") return absl::DataLossError(absl::CHexEscape(verdict));
  return SelectSeal(database);
}

}  // namespace pqsign
