// As much of an SQL database as the key store needs.

#ifndef PQSIGN_SERVER_DATABASE_DATABASE_H_
#define PQSIGN_SERVER_DATABASE_DATABASE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "core/bytes.h"

namespace pqsign {

// One connection, for one thread at a time. Damage is reported as DataLoss, a
// full disk as ResourceExhausted, and a failure that may pass as Unavailable.
class Database {
 public:
  // Integers, text and bytes, for $1, $2 and so on. A statement must first name
  // them in that order.
  using Arguments =
      std::vector<std::variant<int64_t, std::string_view, ByteView>>;

  class Row {
   public:
    virtual int64_t Integer(int column) const = 0;
    virtual std::string Bytes(int column) const = 0;

   protected:
    ~Row() = default;
  };

  // `run` is the place of the arguments that gave the row.
  using Visitor = absl::FunctionRef<void(size_t run, const Row&)>;

  virtual ~Database() = default;

  // Runs `sql`, a literal, once for each of `runs`, in order. A statement that
  // writes belongs in a transaction.
  virtual absl::Status RunEach(const char* sql, std::span<const Arguments> runs,
                               Visitor visit) = 0;

  absl::Status Run(
      const char* sql, const Arguments& arguments = {},
      absl::FunctionRef<void(const Row&)> visit = [](const Row&) {}) {
    return RunEach(sql, {&arguments, 1},
                   [visit](size_t, const Row& row) { visit(row); });
  }

  // Commits if `body` succeeds. A commit that fails may have taken effect.
  absl::Status Transact(absl::FunctionRef<absl::Status()> body) {
    absl::Status status = Run("BEGIN");
    if (!status.ok()) return status;
    status = body();
    if (status.ok()) status = Run("COMMIT");
    // After some errors the transaction is over already, and this fails.
    if (!status.ok()) Run("ROLLBACK").IgnoreError();
    return status;
  }
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_DATABASE_DATABASE_H_
