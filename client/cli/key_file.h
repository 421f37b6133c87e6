// The key files that commands are given: PEM, DER or raw.

#ifndef PQSIGN_CLIENT_CLI_KEY_FILE_H_
#define PQSIGN_CLIENT_CLI_KEY_FILE_H_

#include <string>

#include "absl/status/statusor.h"
#include "formats/private_key.h"
#include "formats/public_key.h"

namespace pqsign {

struct KeyFile {
  std::string path;
  // A raw key needs it. With any other, it must be the file's own.
  std::string algorithm;
  bool raw = false;  // Implied by an algorithm that has no other form.
};

// An error in the file starts with its name.
absl::StatusOr<PrivateKeyFile> ReadPrivateKey(const KeyFile& file);
absl::StatusOr<EncodedPublicKey> ReadPublicKey(const KeyFile& file);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_KEY_FILE_H_
