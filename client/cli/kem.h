// pqsign encapsulate and decapsulate.

#ifndef PQSIGN_CLIENT_CLI_KEM_H_
#define PQSIGN_CLIENT_CLI_KEM_H_

#include <cstdint>
#include <string>

#include "client/cli/key_file.h"
#include "client/connection_options.h"
#include "client/program.h"

namespace pqsign {

struct KemArguments {
  std::string ciphertext_file;
  std::string secret_file;  // Empty for hex on standard output.
  std::string key;
  uint32_t version = 0;
  KeyFile public_key;  // If it has a path, encapsulates in place of `key`.
};

Outcome EncapsulateSecret(const ConnectionOptions& daemon,
                          const KemArguments& arguments);
Outcome DecapsulateSecret(const ConnectionOptions& daemon,
                          const KemArguments& arguments);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_KEM_H_
