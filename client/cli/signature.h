// pqsign sign and verify. Both hash each file here, so the daemon sees only mu
// or a digest, unless it will not sign that.

#ifndef PQSIGN_CLIENT_CLI_SIGNATURE_H_
#define PQSIGN_CLIENT_CLI_SIGNATURE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/key_file.h"
#include "client/connection_options.h"
#include "client/program.h"

namespace pqsign {

struct SignatureArguments {
  std::vector<std::string> files;
  std::string signature_file;  // Empty for the default.
  std::string key;
  uint32_t version = 0;
  std::optional<std::string> context;  // By default, the key's own or none.
  bool deterministic = false;          // Only for signing.
  KeyFile public_key;  // If it has a path, verifies in place of `key`.
  bool allow_experimental = false;  // Only with `public_key`.
  bool json = false;
  unsigned jobs = 0;  // 0 for the default.
};

Outcome SignFiles(const ConnectionOptions& daemon,
                  const SignatureArguments& arguments);
Outcome VerifyFiles(const ConnectionOptions& daemon,
                    const SignatureArguments& arguments);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_SIGNATURE_H_
