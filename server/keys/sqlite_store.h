// The store of a lone daemon: one SQLite file.

#ifndef PQSIGN_SERVER_KEYS_SQLITE_STORE_H_
#define PQSIGN_SERVER_KEYS_SQLITE_STORE_H_

#include <filesystem>
#include <memory>
#include <span>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "server/database/database.h"
#include "server/keys/seal_record.h"
#include "server/keys/store.h"

namespace pqsign {

class SqliteStore final : public Store {
 public:
  // Whether there is a store at `path`, or what is left of one.
  static bool ExistsAt(const std::filesystem::path& path);

  // Creates the store if there is none; a crash leaves it whole or absent.
  // Refusing one that exists changes no file.
  static absl::StatusOr<std::unique_ptr<SqliteStore>> Open(
      const std::filesystem::path& path, const Keeper& keeper);

  absl::Time Now() const override { return absl::Now(); }

  // Empties the write-ahead log, which is the only place that has old copies.
  absl::Status Purge() override;

  absl::Status SealOtherReplicas() override { return absl::OkStatus(); }
  absl::Status IgnorePastSealings() override { return absl::OkStatus(); }

 private:
  SqliteStore(std::unique_ptr<Database> writer,
              std::unique_ptr<Database> reader)
      : Store(std::move(writer), std::move(reader)) {}

  static absl::Status Create(const std::filesystem::path& path,
                             const SealRecord& seal);
  static absl::StatusOr<SealRecord> Inspect(Database& database);

  absl::Status TakeTurn(Database&) override { return absl::OkStatus(); }
  absl::Status Outdate(Database&,
                       std::span<const Database::Arguments>) override {
    return absl::OkStatus();
  }
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_SQLITE_STORE_H_
