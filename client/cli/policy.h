// pqsign policy check.

#ifndef PQSIGN_CLIENT_CLI_POLICY_H_
#define PQSIGN_CLIENT_CLI_POLICY_H_

#include <optional>
#include <string>
#include <vector>

#include "client/program.h"
#include "common/paths.h"

namespace pqsign {

struct PolicyArguments {
  std::string file = DefaultTlsDir() / kPolicyFile;

  // The caller: at most one of these.
  std::optional<std::string> certificate_file;
  std::optional<std::string> token_file;
  std::vector<std::string> claims;  // Each is NAME=VALUE.
  std::optional<std::string> socket;

  std::string operation = "sign";
  std::optional<std::string> key;
};

// Checks the file and, given a caller, says what each rule makes of it. It
// needs no daemon, and verifies no signature.
Outcome CheckPolicy(const PolicyArguments& arguments);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_POLICY_H_
