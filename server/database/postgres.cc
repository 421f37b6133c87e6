#include "server/database/postgres.h"

#include <endian.h>
#include <libpq-fe.h>
#include <poll.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/functional/overload.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/input_file.h"
#include "common/text.h"
#include "core/bytes.h"

namespace pqsign {
namespace {

using std::chrono::seconds;
using std::chrono::steady_clock;

constexpr seconds kReadTimeout(3);
constexpr seconds kWriteTimeout(10);

// A replica that is cut off in a transaction loses its lock before another has
// given up waiting for it.
constexpr const char* kSessionSettings =
    "SELECT set_config('idle_in_transaction_session_timeout', '5s', false), "
    "set_config('lock_timeout', '8s', false), "
    "set_config('synchronous_commit', 'on', false), "
    "set_config('default_transaction_isolation', 'read committed', false)";

// No connection string, service file or environment can change these. libpq
// ignores the first on a Unix socket. GSSAPI would take the place of TLS, and a
// standby might never hear that a key was disabled.
constexpr std::pair<const char*, const char*> kFixedOptions[] = {
    {"sslmode", "verify-full"},
    {"gssencmode", "disable"},
    {"target_session_attrs", "read-write"},
    {"client_encoding", "UTF8"}};

// The numbers of the types in pg_type, which never change.
constexpr Oid kBytea = 17;
constexpr Oid kBigint = 20;
constexpr Oid kText = 25;
constexpr int kBinary = 1;

std::string OneLine(std::string_view text) {
  return absl::StrJoin(
      absl::StrSplit(text, absl::ByAsciiWhitespace(), absl::SkipEmpty()), " ");
}

// Its first line. With none, libpq looks in its usual places.
absl::StatusOr<std::string> ReadPassword(const std::filesystem::path& path) {
  if (path.empty()) return std::string();
  ABSL_ASSIGN_OR_RETURN(const WipedBytes file, ReadSmallFile(path));
  const std::string_view text = WithoutBom(AsText(file));
  return std::string(text.substr(0, text.find_first_of("\r\n")));
}

bool Send(PGconn* connection, const char* sql,
          const Database::Arguments& arguments) {
  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> sizes;
  std::vector<uint64_t> numbers;
  numbers.reserve(arguments.size());  // `values` points into it.
  const auto add = [&](Oid type, std::string_view bytes) {
    types.push_back(type);
    values.push_back(bytes.empty() ? "" : bytes.data());  // Null is NULL.
    sizes.push_back(static_cast<int>(bytes.size()));
  };
  const absl::Overload encode{
      [&](int64_t number) {
        const uint64_t& wire = numbers.emplace_back(htobe64(number));
        add(kBigint, {reinterpret_cast<const char*>(&wire), sizeof(wire)});
      },
      [&](std::string_view text) { add(kText, text); },
      [&](ByteView bytes) { add(kBytea, AsText(bytes)); }};
  for (const auto& argument : arguments) std::visit(encode, argument);
  const std::vector<int> formats(arguments.size(), kBinary);
  return PQsendQueryParams(connection, sql, static_cast<int>(types.size()),
                           types.data(), values.data(), sizes.data(),
                           formats.data(), kBinary) == 1;
}

absl::Status Check(const PGresult* result) {
  const ExecStatusType kind = PQresultStatus(result);
  if (kind == PGRES_TUPLES_OK || kind == PGRES_COMMAND_OK) {
    return absl::OkStatus();
  }
  const auto field = [result](int code) {
    return absl::NullSafeStringView(PQresultErrorField(result, code));
  };
  // See "PostgreSQL Error Codes" in its manual.
  const std::string_view state = field(PG_DIAG_SQLSTATE);
  const std::string cause = OneLine(field(PG_DIAG_MESSAGE_PRIMARY));
  if (state == "53100") return absl::ResourceExhaustedError(cause);
  if (state.starts_with("22")) return absl::InvalidArgumentError(cause);
  // Damage, or a missing table or column.
  if (state.starts_with("XX") || state == "42P01" || state == "42703") {
    return absl::DataLossError(cause);
  }
  return absl::UnavailableError(cause);
}

class ResultRow final : public Database::Row {
 public:
  ResultRow(const PGresult* result, int row) : result_(result), row_(row) {}

  int64_t Integer(int column) const override {
    uint64_t bits = 0;
    for (const unsigned char byte : Bytes(column)) bits = (bits << 8) | byte;
    return static_cast<int64_t>(bits);
  }

  std::string Bytes(int column) const override {
    const char* data = PQgetvalue(result_, row_, column);
    return {data, data + PQgetlength(result_, row_, column)};
  }

 private:
  const PGresult* result_;
  int row_;
};

}  // namespace

absl::Status CheckConninfo(const std::string& conninfo) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(conninfo.c_str(), nullptr), PQconninfoFree);
  absl::Status malformed = absl::InvalidArgumentError(
      "--database is not a connection string. Write libpq's options as "
      "name=value, quoting a value with spaces, or a postgresql:// URI, "
      "percent-encoding each @ / and % in a password");
  if (options == nullptr) return malformed;
  for (const auto* given = options.get(); given->keyword != nullptr; ++given) {
    if (given->val == nullptr) continue;
    const std::string_view name = given->keyword;
    const std::string_view value = given->val;
    if ((name == "host" && value.find('@', 1) != std::string_view::npos) ||
        (name == "port" &&
         value.find_first_not_of("0123456789,") != std::string_view::npos)) {
      return malformed;
    }
    for (const auto& [fixed_name, fixed_value] : kFixedOptions) {
      if (name == fixed_name && value != fixed_value) {
        return absl::InvalidArgumentError(
            absl::StrCat("--database has ", name, "=", absl::CHexEscape(value),
                         ", but it is always ", fixed_value));
      }
    }
  }
  return absl::OkStatus();
}

void Postgres::Close::operator()(PGconn* connection) const {
  PQfinish(connection);
}

void Postgres::Close::operator()(PGresult* result) const { PQclear(result); }

Postgres::Postgres(std::shared_ptr<PostgresServer> server, Role role)
    : server_(std::move(server)), role_(role) {}

absl::Status Postgres::RunEach(const char* sql, std::span<const Arguments> runs,
                               Visitor visit) {
  if (runs.empty()) return absl::OkStatus();
  if (absl::Status worth = CheckWorthTrying(); !worth.ok()) {
    connection_.reset();
    return worth;
  }
  const Results results = ConnectAndExchange(sql, runs);
  NoteOutcome(results.status());
  ABSL_RETURN_IF_ERROR(last_outcome_);
  for (size_t run = 0; run < results->size(); ++run) {
    const PGresult* result = (*results)[run].get();
    ABSL_RETURN_IF_ERROR(Check(result));
    for (int row = 0; row < PQntuples(result); ++row) {
      visit(run, ResultRow(result, row));
    }
  }
  return absl::OkStatus();
}

absl::Status Postgres::CheckWorthTrying() const {
  if (role_ == Role::kScout) return absl::OkStatus();
  if (!server_->reachable) {
    return absl::UnavailableError("the database cannot be reached");
  }
  // A failure stands until the scout's next answer, so that a batch waits only
  // once. That of a connection from before the scout's own says nothing.
  const bool stands = answers_ == server_->answers && epoch_ == server_->epoch;
  return stands ? last_outcome_ : absl::OkStatus();
}

void Postgres::NoteOutcome(const absl::Status& outcome) {
  if (role_ == Role::kScout) {
    server_->answers += outcome.ok() ? 1 : 0;
    server_->reachable = outcome.ok();
  }
  last_outcome_ =
      outcome.ok() ? outcome : absl::UnavailableError(outcome.message());
  answers_ = server_->answers;
}

Postgres::Results Postgres::ConnectAndExchange(
    const char* sql, std::span<const Arguments> runs) {
  if (connection_ != nullptr) {
    if (PQtransactionStatus(connection_.get()) != PQTRANS_IDLE) {
      return Exchange(sql, runs);
    }
    // Outside a transaction nothing is written, so a statement that finds the
    // connection closed can be run again.
    if (epoch_ == server_->epoch) {
      Results results = Exchange(sql, runs);
      if (!absl::IsUnavailable(results.status())) return results;
    }
  }
  if (absl::Status connected = Connect(); !connected.ok()) {
    connection_.reset();
    return connected;
  }
  return Exchange(sql, runs);
}

absl::Status Postgres::Connect() {
  epoch_ = server_->epoch;
  ABSL_ASSIGN_OR_RETURN(const std::string password,
                        ReadPassword(server_->password_file));
  // The last value of an option counts, and dbname stands for the whole string.
  std::vector<const char*> names = {"connect_timeout", "application_name",
                                    "dbname", "password"};
  std::vector<const char*> values = {"3", "pqsignd", server_->conninfo.c_str(),
                                     password.c_str()};
  for (const auto& [name, value] : kFixedOptions) {
    names.push_back(name);
    values.push_back(value);
  }
  names.push_back(nullptr);
  values.push_back(nullptr);
  connection_.reset(
      PQconnectdbParams(names.data(), values.data(), /*expand_dbname=*/1));
  PGconn* connection = connection_.get();
  if (PQstatus(connection) != CONNECTION_OK ||
      PQsetnonblocking(connection, 1) != 0 ||
      PQenterPipelineMode(connection) != 1) {
    return Lost();
  }
  PQsetNoticeProcessor(connection, [](void*, const char*) {}, nullptr);
  if (role_ == Role::kScout) epoch_ = ++server_->epoch;
  ABSL_ASSIGN_OR_RETURN(const std::vector<Result> set,
                        Exchange(kSessionSettings, std::vector<Arguments>(1)));
  return Check(set.front().get());
}

Postgres::Results Postgres::Exchange(const char* sql,
                                     std::span<const Arguments> runs) {
  const Deadline deadline =
      steady_clock::now() +
      (role_ == Role::kWriter ? kWriteTimeout : kReadTimeout);
  for (const Arguments& arguments : runs) {
    if (!Send(connection_.get(), sql, arguments)) return Lost();
  }
  if (PQpipelineSync(connection_.get()) != 1) return Lost();

  // A null follows each run's result, and then comes the pipeline's end.
  std::vector<Result> results;
  for (size_t step = 0; step <= 2 * runs.size(); ++step) {
    ABSL_ASSIGN_OR_RETURN(Result result, Receive(deadline));
    if (result == nullptr) continue;
    if (PQresultStatus(result.get()) == PGRES_PIPELINE_SYNC) {
      if (results.size() == runs.size()) return results;
      break;
    }
    results.push_back(std::move(result));
  }
  return Lost();
}

absl::StatusOr<Postgres::Result> Postgres::Receive(Deadline deadline) {
  PGconn* connection = connection_.get();
  while (PQisBusy(connection) != 0) {
    const int unsent = PQflush(connection);
    if (unsent < 0) return Lost();
    if (PQisBusy(connection) == 0) break;  // Flushing also reads.
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(
        deadline - steady_clock::now());
    if (left.count() <= 0) {
      connection_.reset();
      return absl::DeadlineExceededError("the database does not answer");
    }
    pollfd socket = {
        PQsocket(connection),
        static_cast<int16_t>(unsent == 0 ? POLLIN : POLLIN | POLLOUT), 0};
    poll(&socket, 1, static_cast<int>(left.count()));
    if (PQconsumeInput(connection) != 1) return Lost();
  }
  return Result(PQgetResult(connection));
}

absl::Status Postgres::Lost() {
  const std::string cause = OneLine(PQerrorMessage(connection_.get()));
  connection_.reset();
  return absl::UnavailableError(cause);
}

}  // namespace pqsign
