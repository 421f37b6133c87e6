// Verifies the logs that `pqsign audit` is given, against its keys and anchors.

#ifndef PQSIGN_CLIENT_CLI_AUDIT_CHECK_H_
#define PQSIGN_CLIENT_CLI_AUDIT_CHECK_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/cli/audit.h"
#include "client/program.h"
#include "formats/audit/record.h"
#include "formats/audit/verify.h"

namespace pqsign {

struct GoodLog {
  std::string name;  // Its folders, or empty if it is the only log.
  AuditSummary summary;
};

struct AuditFindings {
  std::vector<GoodLog> good;
  Outcome outcome;  // Success only if all is well.
};

// With kFromStart, a log must begin at record 1, or hold or follow an anchor.
enum class Extent : bool { kAnyPart, kFromStart };

// `visit` sees each record that passes, with its log's name. A bad log stops no
// other, and what is wrong goes to standard error.
using AuditVisitor =
    absl::FunctionRef<void(const std::string& log, const AuditRecord&)>;
absl::StatusOr<AuditFindings> CheckLogs(
    const AuditArguments& arguments, Extent extent,
    AuditVisitor visit = [](const std::string&, const AuditRecord&) {});

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_AUDIT_CHECK_H_
