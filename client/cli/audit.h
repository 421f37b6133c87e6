// pqsign audit. All of it works on files, with no daemon.

#ifndef PQSIGN_CLIENT_CLI_AUDIT_H_
#define PQSIGN_CLIENT_CLI_AUDIT_H_

#include <string>
#include <vector>

#include "client/program.h"

namespace pqsign {

struct AuditArguments {
  std::vector<std::string> folders;  // Of one log, or of each replica's.
  std::vector<std::string> public_key_files;
  std::vector<std::string> anchors;
  std::string signature_file;
};

Outcome VerifyAudit(const AuditArguments& arguments);
Outcome PrintAuditKey(const AuditArguments& arguments);
Outcome FindWhoSigned(const AuditArguments& arguments);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_AUDIT_H_
