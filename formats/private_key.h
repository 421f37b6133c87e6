// Private keys as PKCS#8, in the three forms of RFC 9881, section 6: the seed,
// the expanded key, or both.

#ifndef PQSIGN_FORMATS_PRIVATE_KEY_H_
#define PQSIGN_FORMATS_PRIVATE_KEY_H_

#include "absl/status/statusor.h"
#include "common/wiped_bytes.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/keys.h"

namespace pqsign {

// A private key whose parts agree with each other.
struct PrivateKeyFile {
  VerifyingKey verifying_key;
  // Exactly one is not empty. Of a file that has both, the seed is kept.
  WipedBytes seed;
  WipedBytes expanded;  // FIPS 204's skEncode.
};

// Reads a file, PEM or DER. Also takes a seed that lacks its tag, as Botan
// writes it. Fails with InvalidArgument, and names the cause, if the file holds
// something else or the key is inconsistent.
absl::StatusOr<PrivateKeyFile> ParsePrivateKey(
    ByteView file, Backend backend = Backend::Fastest());

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_PRIVATE_KEY_H_
