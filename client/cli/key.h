// pqsign key create, import, public and list.

#ifndef PQSIGN_CLIENT_CLI_KEY_H_
#define PQSIGN_CLIENT_CLI_KEY_H_

#include <cstdint>
#include <string>

#include "client/connection_options.h"
#include "client/program.h"

namespace pqsign {

struct KeyArguments {
  std::string name;
  std::string algorithm;  // Empty for the daemon's default.
  std::string file;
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
