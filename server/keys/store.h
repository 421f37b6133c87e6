// The table of sealed keys, in one SQLite file. It never sees a secret.

#ifndef PQSIGN_SERVER_KEYS_STORE_H_
#define PQSIGN_SERVER_KEYS_STORE_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/keys/record.h"
#include "server/keys/seal_record.h"
#include "server/keys/sqlite.h"

namespace pqsign {

// Thread-safe. Reads never wait for a write.
class Store {
 public:
  using Rows = absl::StatusOr<std::vector<KeyRecord>>;

  // Whether there is a store at `path`, or what is left of one.
  static bool ExistsAt(const std::filesystem::path& path);

  // Writes an empty store. A crash leaves it whole or absent.
  static absl::Status Create(const std::filesystem::path& path,
                             const SealRecord& seal);

  // Checks the file's format and structure, and then shows its seal to
  // `unseal`. If any of that fails, no file has changed.
  static absl::StatusOr<std::unique_ptr<Store>> Open(
      const std::filesystem::path& path,
      absl::FunctionRef<absl::Status(const SealRecord&)> unseal);

  // Adds `records` in one transaction, which is on disk when this returns. Says
  // for each whether it went in, as it does unless its name has that version or
  // a later one.
  absl::StatusOr<std::vector<bool>> Insert(std::span<const KeyRecord> records);

  // Writes the state, destroy_at and sealed secret of each, in one transaction.
  absl::Status Update(std::span<const KeyRecord> records);

  // Empties the write-ahead log, which holds old copies of changed records.
  absl::Status PurgeLog();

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

  // Adds a record unless its name and version exist, and says whether it did.
  // Fails with AlreadyExists if they exist with another public key.
  using Merger = absl::FunctionRef<absl::StatusOr<bool>(const KeyRecord&)>;

  // All that `source` merges is one transaction, which is undone if it fails.
  absl::Status Merge(absl::FunctionRef<absl::Status(Merger)> source);

  absl::StatusOr<SealRecord> ReadSeal();

  // Replaces it in one transaction, and clears the old one out of the files.
  absl::Status WriteSeal(const SealRecord& seal);

 private:
  Store(Sqlite writer, Sqlite reader);

  // Runs `body` with the writer, and commits if it succeeds.
  absl::Status Transact(absl::FunctionRef<absl::Status()> body);
  absl::StatusOr<bool> InsertOne(const KeyRecord& record);
  Rows Select(const char* sql,
              std::initializer_list<Sqlite::Argument> arguments);

  std::mutex writer_mutex_;
  Sqlite writer_;
  std::mutex reader_mutex_;
  Sqlite reader_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_STORE_H_
