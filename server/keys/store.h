// The table of sealed keys, and every query on it. It never sees a secret.
// sqlite_store.h and postgres_store.h open one.

#ifndef PQSIGN_SERVER_KEYS_STORE_H_
#define PQSIGN_SERVER_KEYS_STORE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/database/database.h"
#include "server/keys/record.h"
#include "server/keys/seal_record.h"

namespace pqsign {

// Thread-safe. Each write is one transaction, which is on disk when it returns.
// Writes take turns, across all replicas. Reads never wait for them.
class Store {
 public:
  using Rows = absl::StatusOr<std::vector<KeyRecord>>;

  // What opening a store asks of its caller. If either fails, so does opening.
  struct Keeper {
    // The seal for a new store, if there is none yet.
    absl::FunctionRef<absl::StatusOr<SealRecord>()> new_seal;
    absl::FunctionRef<absl::Status(const SealRecord&)> unseal;
  };

  virtual ~Store() = default;

  // Adds `records`. Says for each whether it went in, as it does unless its
  // name has that version or a later one.
  absl::StatusOr<std::vector<bool>> Insert(std::span<const KeyRecord> records);

  // Writes the state, destroy_at and sealed secret of each record that `decide`
  // returns. No other write comes between what it reads and this one.
  absl::Status Update(absl::FunctionRef<Rows()> decide);

  // Replaces the seal in the same way, and purges the old one.
  absl::Status UpdateSeal(
      absl::FunctionRef<absl::StatusOr<SealRecord>()> decide);

  // Adds the records whose name and version do not exist, and counts them.
  // Fails with AlreadyExists if one exists with another public key.
  using Merger =
      absl::FunctionRef<absl::StatusOr<int64_t>(std::span<const KeyRecord>)>;

  // All that `source` merges is one write, which is undone if it fails.
  absl::Status Merge(absl::FunctionRef<absl::Status(Merger)> source);

  // The newest version of each of the first `limit` names that sort after
  // `after`.
  Rows ListNewest(std::string_view after, size_t limit);

  // The first `limit` records, in any state, that sort after a name and
  // version.
  Rows ListAll(std::string_view name, int64_t version, size_t limit);

  // These go from the newest version down. The second leaves out the destroyed.
  Rows ListVersions(std::string_view name, int64_t before, size_t limit);
  Rows ListLiveVersions(std::string_view name);

  // Those scheduled for destruction by `time`, the earliest first.
  Rows ListDue(int64_t time, size_t skip, size_t limit);

  absl::StatusOr<SealRecord> ReadSeal();

  // The clock that destructions run by, which is the same for all replicas.
  virtual absl::Time Now() const = 0;

  // Removes the old copies of changed records, as far as the database allows.
  virtual absl::Status Purge() = 0;

  // Has every other daemon that uses this store seal itself.
  virtual absl::Status SealOtherReplicas() = 0;

  // For before unsealing, so that no order already given can undo that.
  virtual absl::Status IgnorePastSealings() = 0;

 protected:
  Store(std::unique_ptr<Database> writer, std::unique_ptr<Database> reader);

  // For creating and opening a store. CheckFormat comes first: a newer format
  // may have changed all the rest.
  static absl::Status CheckFormat(int64_t format);
  static absl::Status CheckFormat(Database& database);
  static absl::StatusOr<SealRecord> SelectSeal(Database& database);
  static absl::Status ReplaceSeal(Database& database, const SealRecord& record);
  static absl::Status CannotOpen(std::string_view where,
                                 const absl::Status& cause);

  // Runs `body` in its turn to write, and commits if it succeeds.
  absl::Status Write(absl::FunctionRef<absl::Status(Database&)> body);

  auto Read(auto body) {
    const std::scoped_lock lock(reader_mutex_);
    return body(*reader_);
  }

  // Runs `sql` outside a transaction, while no read or write is under way.
  absl::Status RunAlone(const char* sql);

 private:
  // Both are called within a write. The first waits for other daemons' writes,
  // and the second tells them to forget what they have cached under `names`.
  virtual absl::Status TakeTurn(Database& writer) = 0;
  virtual absl::Status Outdate(Database& writer,
                               std::span<const Database::Arguments> names) = 0;

  // Runs `sql`, which adds a row or nothing, for each record.
  absl::StatusOr<std::vector<bool>> Add(const char* sql,
                                        std::span<const KeyRecord> records);
  absl::StatusOr<int64_t> MergeSome(std::span<const KeyRecord> records);
  Rows Select(const char* sql, const Database::Arguments& arguments);

  std::mutex writer_mutex_;
  const std::unique_ptr<Database> writer_;
  std::mutex reader_mutex_;
  const std::unique_ptr<Database> reader_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_STORE_H_
