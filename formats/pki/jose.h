// ML-DSA in JOSE (RFC 9964): key sets, and compact JWS (RFC 7515). All fail
// with InvalidArgument, naming the cause.

#ifndef PQSIGN_FORMATS_PKI_JOSE_H_
#define PQSIGN_FORMATS_PKI_JOSE_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/bytes.h"
#include "formats/pki/signer.h"
#include "formats/public_key.h"

namespace pqsign::pki {

struct Jwk {
  std::string id;  // Its kid, which may be empty.
  EncodedPublicKey key;
};

// A key's kid is its thumbprint (RFC 7638).
absl::StatusOr<std::string> EncodeJwks(std::span<const EncodedPublicKey> keys);

// The ML-DSA keys for verifying, of a key set or a single key. There is at
// least one.
absl::StatusOr<std::vector<Jwk>> ParseJwks(std::string_view json);

// `type`, unless it is empty, is the header's typ.
absl::StatusOr<std::string> SignJws(const Signer& signer, ByteView payload,
                                    std::string_view type);

struct JwsContent {
  std::string payload;
  bool is_claims = false;  // The header says that the payload is a JWT's.
};

// The key fixes the algorithm, and no key or address in the header is ever
// used.
absl::StatusOr<JwsContent> VerifyJws(std::string_view jws,
                                     std::span<const Jwk> keys);

// Fails if it is a JWT's claims, and their exp or nbf forbids it at `now`.
absl::Status CheckJwtTimes(const JwsContent& content, absl::Time now);

}  // namespace pqsign::pki

#endif  // PQSIGN_FORMATS_PKI_JOSE_H_
