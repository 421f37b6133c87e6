// As much of SQLite as the store needs, with absl::Status for errors.

#ifndef PQSIGN_SERVER_KEYS_SQLITE_H_
#define PQSIGN_SERVER_KEYS_SQLITE_H_

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/bytes.h"

struct sqlite3;
struct sqlite3_stmt;

namespace pqsign {

// One connection, for one thread at a time. Damage is reported as DataLoss, a
// full disk as ResourceExhausted and any other I/O error as Unavailable.
class Sqlite {
 public:
  // An INTEGER, TEXT or BLOB.
  using Argument = std::variant<int64_t, std::string_view, ByteView>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    int64_t Integer(int column) const;
    std::string Bytes(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  // The file must exist. While it is open, no other process can use it.
  static absl::StatusOr<Sqlite> Open(const std::filesystem::path& path);
  static absl::StatusOr<Sqlite> InMemory();

  // Runs one statement, which is compiled on first use. `sql` is a literal.
  absl::Status Run(
      const char* sql, std::initializer_list<Argument> arguments = {},
      absl::FunctionRef<void(Row)> visit = [](Row) {});

  // The database, as the bytes of a file.
  absl::StatusOr<std::string> Serialize();

  // Whether closing moves the write-ahead log into the file, as by default.
  void SetCheckpointOnClose(bool enabled);

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  Sqlite() = default;

  absl::Status Check(int code) const;

  std::unique_ptr<sqlite3, Close> connection_;
  absl::flat_hash_map<const char*, std::unique_ptr<sqlite3_stmt, Close>>
      statements_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_SQLITE_H_
