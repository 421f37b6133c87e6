#ifndef PQSIGN_SERVER_DATABASE_POSTGRES_H_
#define PQSIGN_SERVER_DATABASE_POSTGRES_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "server/database/database.h"

struct pg_conn;
struct pg_result;

namespace pqsign {

// Call it before connecting: libpq's own errors would quote a part of a
// password that it has misread.
absl::Status CheckConninfo(const std::string& conninfo);

// What a daemon's connections to one server share.
struct PostgresServer {
  std::string conninfo;  // As libpq takes it.
  std::filesystem::path password_file;

  // The scout's last finding. While it is false, the others fail at once.
  std::atomic<bool> reachable = true;
  std::atomic<uint64_t> answers = 0;  // That the scout has had.

  // How often the scout has connected. When it has had to do so again, the
  // others do too, as theirs may be dead without knowing it.
  std::atomic<uint64_t> epoch = 0;
};

// It connects when it needs to, over TCP only with verified TLS. No call waits
// on a silent server for long.
class Postgres final : public Database {
 public:
  enum class Role : uint8_t {
    kScout,  // The one that keeps trying. A server has one.
    kReader,
    kWriter,  // It waits longer, as it may have to wait for another's lock.
  };

  Postgres(std::shared_ptr<PostgresServer> server, Role role);

  // All the runs take one round trip.
  absl::Status RunEach(const char* sql, std::span<const Arguments> runs,
                       Visitor visit) override;

 private:
  struct Close {
    void operator()(pg_conn* connection) const;
    void operator()(pg_result* result) const;
  };
  using Result = std::unique_ptr<pg_result, Close>;
  using Results = absl::StatusOr<std::vector<Result>>;
  using Deadline = std::chrono::steady_clock::time_point;

  // Fails while an attempt could only be expected to wait and fail.
  absl::Status CheckWorthTrying() const;
  void NoteOutcome(const absl::Status& outcome);

  Results ConnectAndExchange(const char* sql, std::span<const Arguments> runs);
  absl::Status Connect();

  // These fail only if the connection has, and then they close it. A
  // statement's own error is among the results.
  Results Exchange(const char* sql, std::span<const Arguments> runs);
  absl::StatusOr<Result> Receive(Deadline deadline);
  absl::Status Lost();

  const std::shared_ptr<PostgresServer> server_;
  const Role role_;
  std::unique_ptr<pg_conn, Close> connection_;
  uint64_t epoch_ = 0;  // The server's, at the last attempt to connect.

  absl::Status last_outcome_;
  uint64_t answers_ = 0;  // The server's, at that outcome.
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_DATABASE_POSTGRES_H_
