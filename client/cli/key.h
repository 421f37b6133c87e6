// pqsign key and its commands.

#ifndef PQSIGN_CLIENT_CLI_KEY_H_
#define PQSIGN_CLIENT_CLI_KEY_H_

#include <cstdint>
#include <string>

#include "client/cli/key_file.h"
#include "client/connection_options.h"
#include "client/program.h"
#include "common/key_settings.h"

namespace pqsign {

struct KeyArguments {
  std::string name;
  KeyFile file;  // Its algorithm is also a new key's, or empty for the default.
  uint32_t version = 0;
  KeySettings settings;
};

Outcome CreateKey(const ConnectionOptions& daemon, const KeyArguments& key);
Outcome ImportKey(const ConnectionOptions& daemon, const KeyArguments& key);
Outcome PrintPublicKey(const ConnectionOptions& daemon,
                       const KeyArguments& key);
Outcome ListKeys(const ConnectionOptions& daemon);
Outcome ListKeyVersions(const ConnectionOptions& daemon,
                        const KeyArguments& key);
Outcome RotateKey(const ConnectionOptions& daemon, const KeyArguments& key);
Outcome DisableKey(const ConnectionOptions& daemon, const KeyArguments& key);
Outcome EnableKey(const ConnectionOptions& daemon, const KeyArguments& key);
Outcome DestroyKey(const ConnectionOptions& daemon, const KeyArguments& key);
Outcome CancelDestruction(const ConnectionOptions& daemon,
                          const KeyArguments& key);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_KEY_H_
