// `pqsign jws` and `pqsign jwks`.

#ifndef PQSIGN_CLIENT_CLI_JWS_H_
#define PQSIGN_CLIENT_CLI_JWS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "client/cli/pki_files.h"
#include "client/connection_options.h"
#include "client/program.h"

namespace pqsign {

struct JwsArguments {
  std::string key;
  uint32_t version = 0;
  std::string type;
  std::string file;  // The payload to sign, or the JWS to verify.
  std::string key_set;
  std::vector<std::string> keys;  // To list.
  Output output;
};

Outcome SignJws(const ConnectionOptions& daemon, const JwsArguments& arguments);
Outcome VerifyJws(const JwsArguments& arguments);
Outcome PrintJwks(const ConnectionOptions& daemon,
                  const JwsArguments& arguments);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_JWS_H_
