// Private keys, raw or as PKCS#8. There ML-DSA and ML-KEM have the three forms
// of RFC 9881, section 6: the seed, the expanded key, or both. Composites and
// X-Wing have their raw key.

#ifndef PQSIGN_FORMATS_PRIVATE_KEY_H_
#define PQSIGN_FORMATS_PRIVATE_KEY_H_

#include <string>

#include "absl/status/statusor.h"
#include "common/wiped_bytes.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"

namespace pqsign {

// A private key whose parts agree with each other.
struct PrivateKeyFile {
  const Algorithm* algorithm;
  std::string public_key;
  // Exactly one is not empty. Of a file that has both, the seed is kept.
  WipedBytes seed;
  WipedBytes expanded;  // The long form, such as FIPS 204's skEncode.
};

// Reads a file, PEM or DER. Also takes a seed that lacks its tag, as Botan
// writes it. Fails with InvalidArgument, and names the cause, if the file holds
// something else or the key is inconsistent.
absl::StatusOr<PrivateKeyFile> ParsePrivateKey(
    ByteView file, Backend backend = Backend::Fastest());

// Takes the long form or the seed, whichever has that length. Fails likewise.
absl::StatusOr<PrivateKeyFile> ParseRawPrivateKey(const Algorithm& algorithm,
                                                  ByteView raw);

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_PRIVATE_KEY_H_
