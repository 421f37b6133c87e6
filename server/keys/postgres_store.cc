#include "server/keys/postgres_store.h"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "server/database/database.h"
#include "server/database/postgres.h"
#include "server/keys/seal_record.h"

namespace pqsign {
namespace {

using Row = Database::Row;

constexpr std::string_view kWhere = "in PostgreSQL";

// Past this many names in one poll, a replica forgets all that it has cached.
constexpr int64_t kMostNames = 1000;

// Names sort by their bytes, as in SQLite.
constexpr const char* kSchema[] = {
    R"(CREATE TABLE store (
         format bigint NOT NULL,
         seal_kind text NOT NULL,
         seal_id bytea NOT NULL,
         threshold bigint NOT NULL,
         shares bigint NOT NULL,
         sealed_root_key bytea NOT NULL,
         sealed_recovery_key bytea NOT NULL))",
    R"(CREATE TABLE keys (
         name text COLLATE "C",
         version bigint,
         algorithm text NOT NULL,
         state bigint NOT NULL,
         flags bigint NOT NULL,
         public_key bytea NOT NULL,
         context bytea NOT NULL,
         created_at bigint NOT NULL,
         destroy_at bigint NOT NULL,
         sealed_secret bytea NOT NULL,
         PRIMARY KEY (name, version)))",
    "CREATE INDEX ON keys (destroy_at) WHERE state IN (30, 31)",
    // Keys do not compress, and are read faster from their row than from TOAST.
    "ALTER TABLE keys SET (toast_tuple_target = 8160)",
    R"(CREATE TABLE replication (
         store_id uuid PRIMARY KEY,
         revision bigint NOT NULL,
         sealed_at bigint NOT NULL))",
    "INSERT INTO replication VALUES (gen_random_uuid(), 0, 0)",
    R"(CREATE TABLE changes (
         name text COLLATE "C" PRIMARY KEY,
         revision bigint NOT NULL))",
    "CREATE INDEX ON changes (revision)",
};

}  // namespace

PostgresStore::PostgresStore(const std::shared_ptr<PostgresServer>& server)
    : Store(std::make_unique<Postgres>(server, Postgres::Role::kWriter),
            std::make_unique<Postgres>(server, Postgres::Role::kReader)),
      server_(server),
      scout_(server, Postgres::Role::kScout) {}

absl::StatusOr<std::unique_ptr<PostgresStore>> PostgresStore::Open(
    const std::string& conninfo, const std::filesystem::path& password_file,
    const Keeper& keeper) {
  ABSL_RETURN_IF_ERROR(CheckConninfo(conninfo));
  auto store = absl::WrapUnique(new PostgresStore(
      std::make_shared<PostgresServer>(conninfo, password_file)));
  Postgres& database = store->scout_;
  absl::Status refusal;
  absl::Status opened =
      database.Transact([&] { return store->CreateIfAbsent(keeper, refusal); });
  ABSL_RETURN_IF_ERROR(refusal);
  if (opened.ok()) opened = CheckFormat(database);
  if (!opened.ok()) return CannotOpen(kWhere, opened);

  ABSL_ASSIGN_OR_RETURN(const Position position, ReadPosition(database),
                        CannotOpen(kWhere, _));
  store->store_id_ = position.store_id;
  store->sealed_at_ = position.sealed_at;
  store->now_ = position.time;
  ABSL_ASSIGN_OR_RETURN(const SealRecord seal, SelectSeal(database),
                        CannotOpen(kWhere, _));
  ABSL_RETURN_IF_ERROR(keeper.unseal(seal));
  return store;
}

absl::StatusOr<PostgresStore::News> PostgresStore::Poll() {
  const uint64_t epoch = std::exchange(epoch_, 0);  // A failure leaves it so.
  ABSL_ASSIGN_OR_RETURN(const Position now, CheckedPosition(scout_));
  News news;
  if (now.revision != revision_) {
    ABSL_RETURN_IF_ERROR(scout_.Run(
        "SELECT name FROM changes WHERE revision > $1 LIMIT $2",
        {revision_, kMostNames},
        [&](const Row& row) { news.outdated.insert(row.Bytes(0)); }));
  }
  // After a break, this may be a standby that had not caught up, or a restored
  // copy. Their revisions say nothing of ours.
  epoch_ = server_->epoch;
  news.all_outdated = epoch != epoch_ || now.revision < revision_ ||
                      news.outdated.size() == kMostNames;
  revision_ = now.revision;

  const std::scoped_lock lock(sealing_mutex_);
  if (now.sealed_at > sealed_at_) news.sealed_at = now.sealed_at;
  return news;
}

absl::Status PostgresStore::SealOtherReplicas() {
  return Write([this](Database& writer) {
    // A time, since a count could repeat after the database was restored.
    return writer.Run(
        "UPDATE replication SET sealed_at = greatest(sealed_at + 1, "
        "(extract(epoch FROM now()) * 1e9)::bigint) RETURNING sealed_at",
        {}, [this](const Row& row) { NoteSealing(row.Integer(0)); });
  });
}

absl::Status PostgresStore::IgnorePastSealings() {
  return Read([this](Database& reader) -> absl::Status {
    ABSL_ASSIGN_OR_RETURN(const Position now, CheckedPosition(reader));
    NoteSealing(now.sealed_at);
    return absl::OkStatus();
  });
}

bool PostgresStore::NoteSealing(int64_t time) {
  const std::scoped_lock lock(sealing_mutex_);
  if (time <= sealed_at_) return false;
  sealed_at_ = time;
  return true;
}

absl::Status PostgresStore::CreateIfAbsent(const Keeper& keeper,
                                           absl::Status& refusal) {
  ABSL_RETURN_IF_ERROR(
      scout_.Run("SELECT pg_advisory_xact_lock(hashtext('pqsign'))"));
  bool exists = false;
  ABSL_RETURN_IF_ERROR(
      scout_.Run("SELECT 1 FROM pg_tables WHERE tablename IN ('store', 'keys') "
                 "AND schemaname = ANY (current_schemas(false))",
                 {}, [&](const Row&) { exists = true; }));
  if (exists) return absl::OkStatus();
  for (const char* statement : kSchema) {
    ABSL_RETURN_IF_ERROR(scout_.Run(statement));
  }
  ABSL_ASSIGN_OR_RETURN(const SealRecord seal, keeper.new_seal(), refusal = _);
  return ReplaceSeal(scout_, seal);
}

absl::StatusOr<PostgresStore::Position> PostgresStore::ReadPosition(
    Database& database) {
  Position position;
  bool is_standby = false;  // A pooler can hide that from libpq.
  ABSL_RETURN_IF_ERROR(
      database.Run("SELECT store_id, revision, sealed_at, format, "
                   "(extract(epoch FROM clock_timestamp()) * 1e9)::bigint, "
                   "pg_is_in_recovery() "
                   "FROM replication, store",
                   {}, [&](const Row& row) {
                     position = {row.Bytes(0), row.Integer(1), row.Integer(2),
                                 row.Integer(3), row.Integer(4)};
                     is_standby = row.Integer(5) != 0;
                   }));
  if (is_standby) return absl::UnavailableError("the database is a standby");
  ABSL_RETURN_IF_ERROR(CheckFormat(position.format));
  return position;
}

absl::StatusOr<PostgresStore::Position> PostgresStore::CheckedPosition(
    Database& database) {
  ABSL_ASSIGN_OR_RETURN(Position position, ReadPosition(database));
  // A key put there under this root key could never be opened again.
  if (position.store_id != store_id_) {
    return absl::FailedPreconditionError(
        "the database now holds another store than this daemon opened");
  }
  now_ = position.time;
  return position;
}

absl::Status PostgresStore::TakeTurn(Database& writer) {
  ABSL_RETURN_IF_ERROR(
      writer.Run("UPDATE replication SET revision = revision + 1"));
  return CheckedPosition(writer).status();
}

absl::Status PostgresStore::Outdate(
    Database& writer, std::span<const Database::Arguments> names) {
  return writer.RunEach(
      "INSERT INTO changes SELECT $1, revision FROM replication "
      "ON CONFLICT (name) DO UPDATE SET revision = excluded.revision",
      names, [](size_t, const Row&) {});
}

}  // namespace pqsign
