// Checks an audit log in one pass and constant memory.

#ifndef PQSIGN_FORMATS_AUDIT_VERIFY_H_
#define PQSIGN_FORMATS_AUDIT_VERIFY_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/keys.h"
#include "formats/audit/record.h"
#include "formats/audit/segments.h"

namespace pqsign {

// What is known about a log from outside it.
struct AuditExpectations {
  std::optional<VerifyingKey> signer;
  std::optional<ChainHead> anchor;  // A record that it holds, or follows.
};

struct AuditSummary {
  uint64_t first_seq = 0;
  std::string previous_hash;  // Of the record before that, if there is one.
  ChainHead last;
  std::optional<VerifyingKey> signer;
  std::optional<ChainHead> last_checkpoint;
  std::string last_checkpoint_time;

  // Records that a daemon found unsigned when it started. Its checkpoints vouch
  // only that they have not changed since.
  uint64_t inherited = 0;
  uint64_t last_inherited_seq = 0;

  size_t torn_bytes = 0;  // Of an unfinished last line.
};

// `segments` is in order, and not empty. `visit` sees each record that passes.
// Fails with DataLoss, naming the first bad record, if the log does not verify.
// Any other error means that it could not be checked.
absl::StatusOr<AuditSummary> VerifyAuditLog(
    std::span<const Segment> segments, const AuditExpectations& expected,
    absl::FunctionRef<void(const AuditRecord&)> visit);

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_AUDIT_VERIFY_H_
