// Public keys as X.509's SubjectPublicKeyInfo (RFC 9881, section 4).

#ifndef PQSIGN_FORMATS_PUBLIC_KEY_H_
#define PQSIGN_FORMATS_PUBLIC_KEY_H_

#include <string>

#include "absl/status/statusor.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/keys.h"

namespace pqsign {

// A public key of either kind, whose bytes have not been checked yet.
struct EncodedPublicKey {
  const Algorithm* algorithm;
  std::string raw;
};

// The algorithm must have an OID.
std::string PublicKeyToDer(const Algorithm& algorithm, ByteView raw);
std::string PublicKeyToPem(const Algorithm& algorithm, ByteView raw);

// Reads a file, PEM or DER, that holds a public key or a certificate. Only the
// key is taken from a certificate: its dates and issuer are not checked. Fails
// with InvalidArgument, and names the cause.
absl::StatusOr<EncodedPublicKey> DecodePublicKey(ByteView file);

// The same, for a key that must be fit to verify with.
absl::StatusOr<VerifyingKey> ParsePublicKey(
    ByteView file, Backend backend = Backend::Fastest());

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_PUBLIC_KEY_H_
