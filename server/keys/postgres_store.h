// The store that replicas share: tables in PostgreSQL. docs/security.md says
// what they hold.

#ifndef PQSIGN_SERVER_KEYS_POSTGRES_STORE_H_
#define PQSIGN_SERVER_KEYS_POSTGRES_STORE_H_

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/database/database.h"
#include "server/database/postgres.h"
#include "server/keys/store.h"

namespace pqsign {

// Each write raises a revision, whose row is also the lock that makes writers
// take turns. So revisions become visible in order, and a replica that asks for
// those after the last that it saw can miss nothing.
class PostgresStore final : public Store {
 public:
  // What has happened since the last poll.
  struct News {
    bool all_outdated = false;
    absl::flat_hash_set<std::string> outdated;  // Names of keys.
    std::optional<int64_t> sealed_at;  // An order that is not yet noted.
  };

  // Creates the store if there is none. Of replicas that race to, one does.
  static absl::StatusOr<std::unique_ptr<PostgresStore>> Open(
      const std::string& conninfo, const std::filesystem::path& password_file,
      const Keeper& keeper);

  // For one thread. While it finds the server away, all else fails at once.
  absl::StatusOr<News> Poll();

  // The database's, as of the last poll or the start of the last write.
  absl::Time Now() const override { return absl::FromUnixNanos(now_); }

  // Old rows are PostgreSQL's to vacuum, and stay in its write-ahead log.
  absl::Status Purge() override { return absl::OkStatus(); }

  absl::Status SealOtherReplicas() override;
  absl::Status IgnorePastSealings() override;

  // Whether that order to seal is later than any noted or ignored before.
  bool NoteSealing(int64_t time);

 private:
  // The one row of the table `replication`, the store's format, and the time.
  struct Position {
    std::string store_id;
    int64_t revision = 0;
    int64_t sealed_at = 0;
    int64_t format = 0;
    int64_t time = 0;
  };

  explicit PostgresStore(const std::shared_ptr<PostgresServer>& server);

  absl::Status CreateIfAbsent(const Keeper& keeper, absl::Status& refusal);
  static absl::StatusOr<Position> ReadPosition(Database& database);

  // Fails if the database now holds another store, or a newer format.
  absl::StatusOr<Position> CheckedPosition(Database& database);

  absl::Status TakeTurn(Database& writer) override;
  absl::Status Outdate(Database& writer,
                       std::span<const Database::Arguments> names) override;

  const std::shared_ptr<PostgresServer> server_;
  Postgres scout_;
  std::string store_id_;
  std::atomic<int64_t> now_ = 0;

  // As of the last poll.
  uint64_t epoch_ = 0;
  int64_t revision_ = 0;

  std::mutex sealing_mutex_;
  int64_t sealed_at_ = 0;  // The last that was noted.
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_POSTGRES_STORE_H_
