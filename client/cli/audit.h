// pqsign audit. All of it works on files, with no daemon.

#ifndef PQSIGN_CLIENT_CLI_AUDIT_H_
#define PQSIGN_CLIENT_CLI_AUDIT_H_

#include <optional>
#include <string>
#include <vector>

#include "client/program.h"

namespace pqsign {

struct AuditArguments {
  std::vector<std::string> folders;  // Together they hold one log.
  std::optional<std::string> public_key_file;
  std::optional<std::string> anchor;
  std::string signature_file;
};

Outcome VerifyAudit(const AuditArguments& arguments);
Outcome PrintAuditKey(const AuditArguments& arguments);
Outcome FindWhoSigned(const AuditArguments& arguments);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_AUDIT_H_
