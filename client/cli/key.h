// pqsign key create, import, public and list.

#ifndef PQSIGN_CLIENT_CLI_KEY_H_
#define PQSIGN_CLIENT_CLI_KEY_H_

#include <cstdint>
#include <string>

#include "client/cli/key_file.h"
#include "client/connection_options.h"
#include "client/program.h"

namespace pqsign {

struct KeyArguments {
  std::string name;
  KeyFile file;  // Its algorithm is also a new key's, or empty for the default.
  uint32_t version = 0;
  bool allow_deterministic = false;
};

Outcome CreateKey(const ConnectionOptions& daemon, const KeyArguments& key);
Outcome ImportKey(const ConnectionOptions& daemon, const KeyArguments& key);
Outcome PrintPublicKey(const ConnectionOptions& daemon,
                       const KeyArguments& key);
Outcome ListKeys(const ConnectionOptions& daemon);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_KEY_H_
