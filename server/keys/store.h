// The table of sealed keys, in one SQLite file. It never sees a secret.

#ifndef PQSIGN_SERVER_KEYS_STORE_H_
#define PQSIGN_SERVER_KEYS_STORE_H_

#include <cstddef>
#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/keys/record.h"
#include "server/keys/sqlite.h"

namespace pqsign {

// Thread-safe. Reads never wait for a write.
class Store {
 public:
  // Whether there is a store at `path`, or what is left of one.
  static bool ExistsAt(const std::filesystem::path& path);

  // Writes an empty store. A crash leaves it whole or absent.
  static absl::Status Create(const std::filesystem::path& path,
                             std::string_view sealed_root_key);

  // Checks the file's format and structure, and then asks `unseal` to open the
  // sealed root key. If any of that fails, no file has changed.
  static absl::StatusOr<std::unique_ptr<Store>> Open(
      const std::filesystem::path& path,
      absl::FunctionRef<absl::Status(std::string_view)> unseal);

  // Adds `records` in one transaction, which is on disk when this returns. Says
  // for each whether it went in, as it does unless its name and version exist.
  absl::StatusOr<std::vector<bool>> Insert(std::span<const KeyRecord> records);

  absl::StatusOr<std::optional<KeyRecord>> FindNewest(std::string_view name);

  // The newest version of each of the first `limit` names that sort after
  // `after`.
  absl::StatusOr<std::vector<KeyRecord>> ListNewest(std::string_view after,
                                                    size_t limit);

 private:
  Store(Sqlite writer, Sqlite reader);

  std::mutex writer_mutex_;
  Sqlite writer_;
  std::mutex reader_mutex_;
  Sqlite reader_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_STORE_H_
