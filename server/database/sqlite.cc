#include "server/database/sqlite.h"

#include <sqlite3.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "absl/cleanup/cleanup.h"
#include "absl/functional/overload.h"
#include "absl/memory/memory.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "core/bytes.h"

namespace pqsign {
namespace {

constexpr int kBusyTimeoutMs = 5000;

int Bind(sqlite3_stmt* statement, int index,
         const Database::Arguments::value_type& argument) {
  const absl::Overload bind{
      [&](int64_t number) {
        return sqlite3_bind_int64(statement, index, number);
      },
      [&](std::string_view text) {
        // A null pointer would bind NULL.
        return sqlite3_bind_text64(statement, index,
                                   text.empty() ? "" : text.data(), text.size(),
                                   SQLITE_STATIC, SQLITE_UTF8);
      },
      [&](ByteView blob) {
        return sqlite3_bind_blob64(statement, index, blob.data(), blob.size(),
                                   SQLITE_STATIC);
      }};
  return std::visit(bind, argument);
}

class StatementRow final : public Database::Row {
 public:
  explicit StatementRow(sqlite3_stmt* statement) : statement_(statement) {}

  int64_t Integer(int column) const override {
    return sqlite3_column_int64(statement_, column);
  }

  std::string Bytes(int column) const override {
    const auto* data =
        static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {data, data + sqlite3_column_bytes(statement_, column)};
  }

 private:
  sqlite3_stmt* statement_;
};

}  // namespace

void Sqlite::Close::operator()(sqlite3* connection) const {
  sqlite3_close_v2(connection);
}

void Sqlite::Close::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

absl::StatusOr<std::unique_ptr<Sqlite>> Sqlite::Open(
    const std::filesystem::path& path) {
  // Counting memory would take a lock for each allocation.
  [[maybe_unused]] static const int once =
      sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  // unix-excl keeps the log's index on the heap, so reading changes no file.
  sqlite3* connection = nullptr;
  const int code =
      sqlite3_open_v2(path.c_str(), &connection,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-excl");
  auto database = absl::WrapUnique(new Sqlite(connection));
  ABSL_RETURN_IF_ERROR(database->Check(code));
  sqlite3_busy_timeout(connection, kBusyTimeoutMs);
  sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
  // The sandbox forbids SQLite's temporary files.
  ABSL_RETURN_IF_ERROR(database->Run("PRAGMA temp_store = MEMORY"));
  return database;
}

absl::StatusOr<std::unique_ptr<Sqlite>> Sqlite::InMemory() {
  return Open(":memory:");
}

absl::Status Sqlite::RunEach(const char* sql, std::span<const Arguments> runs,
                             Visitor visit) {
  auto& compiled = statements_[sql];
  if (compiled == nullptr) {
    sqlite3_stmt* fresh = nullptr;
    ABSL_RETURN_IF_ERROR(
        Check(sqlite3_prepare_v2(connection_.get(), sql, -1, &fresh, nullptr)));
    compiled.reset(fresh);
  }
  sqlite3_stmt* statement = compiled.get();
  for (size_t run = 0; run < runs.size(); ++run) {
    const absl::Cleanup reset = [statement] { sqlite3_reset(statement); };
    for (int index = 1; const auto& argument : runs[run]) {
      ABSL_RETURN_IF_ERROR(Check(Bind(statement, index++, argument)));
    }
    int code = sqlite3_step(statement);
    for (; code == SQLITE_ROW; code = sqlite3_step(statement)) {
      visit(run, StatementRow(statement));
    }
    ABSL_RETURN_IF_ERROR(Check(code));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> Sqlite::Serialize() {
  sqlite3_int64 size = 0;
  const std::unique_ptr<uint8_t, decltype(&sqlite3_free)> image(
      sqlite3_serialize(connection_.get(), "main", &size, 0), sqlite3_free);
  if (image == nullptr) return absl::ResourceExhaustedError("out of memory");
  return std::string(AsText({image.get(), static_cast<size_t>(size)}));
}

void Sqlite::CheckpointEachCommit() {
  const auto checkpoint = [](void*, sqlite3* connection, const char* name,
                             int) {
    // If the disk is full the commit still stands, and the next one copies it.
    sqlite3_wal_checkpoint_v2(connection, name, SQLITE_CHECKPOINT_RESTART,
                              nullptr, nullptr);
    return SQLITE_OK;
  };
  sqlite3_wal_hook(connection_.get(), checkpoint, nullptr);
}

void Sqlite::SetCheckpointOnClose(bool enabled) {
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE,
                    enabled ? 0 : 1, nullptr);
}

absl::Status Sqlite::Check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_DONE) return absl::OkStatus();
  const std::string_view cause = sqlite3_errmsg(connection_.get());
  switch (code) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
    case SQLITE_ERROR:  // Our statements are fixed, so the schema is wrong.
      return absl::DataLossError(cause);
    case SQLITE_FULL:
      return absl::ResourceExhaustedError(cause);
    default:
      return absl::UnavailableError(cause);
  }
}

}  // namespace pqsign
