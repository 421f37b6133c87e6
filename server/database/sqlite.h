#ifndef PQSIGN_SERVER_DATABASE_SQLITE_H_
#define PQSIGN_SERVER_DATABASE_SQLITE_H_

#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/database/database.h"

struct sqlite3;
struct sqlite3_stmt;

namespace pqsign {

class Sqlite final : public Database {
 public:
  // The file must exist. While it is open, no other process can use it.
  static absl::StatusOr<std::unique_ptr<Sqlite>> Open(
      const std::filesystem::path& path);
  static absl::StatusOr<std::unique_ptr<Sqlite>> InMemory();

  // A statement is compiled on first use.
  absl::Status RunEach(const char* sql, std::span<const Arguments> runs,
                       Visitor visit) override;

  // The database, as the bytes of a file.
  absl::StatusOr<std::string> Serialize();

  // SQLite takes damage to its write-ahead log for the log's end, and says
  // nothing. After this, a commit is also in the file itself when it returns.
  void CheckpointEachCommit();

  // Whether closing moves the write-ahead log into the file, as by default.
  void SetCheckpointOnClose(bool enabled);

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  explicit Sqlite(sqlite3* connection) : connection_(connection) {}

  absl::Status Check(int code) const;

  std::unique_ptr<sqlite3, Close> connection_;
  absl::flat_hash_map<const char*, std::unique_ptr<sqlite3_stmt, Close>>
      statements_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_DATABASE_SQLITE_H_
