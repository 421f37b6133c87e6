// pqsign sign and verify. Both hash the file here, so the daemon sees only mu.

#ifndef PQSIGN_CLIENT_CLI_SIGNATURE_H_
#define PQSIGN_CLIENT_CLI_SIGNATURE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "client/connection_options.h"
#include "client/program.h"

namespace pqsign {

struct SignatureArguments {
  std::string file;
  std::string signature_file;  // Empty for the default.
  std::string key;
  uint32_t version = 0;
  std::string context;
  bool deterministic = false;                  // Only for signing.
  std::optional<std::string> public_key_file;  // Verifies in place of `key`.
};

Outcome SignFile(const ConnectionOptions& daemon,
                 const SignatureArguments& arguments);
Outcome VerifyFile(const ConnectionOptions& daemon,
                   const SignatureArguments& arguments);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_SIGNATURE_H_
