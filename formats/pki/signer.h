// The signed envelope that certificates, requests and CRLs share:
// SEQUENCE { contents, algorithm, signature }.

#ifndef PQSIGN_FORMATS_PKI_SIGNER_H_
#define PQSIGN_FORMATS_PKI_SIGNER_H_

#include <openssl/base.h>

#include <functional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/algorithm.h"
#include "core/bytes.h"

namespace pqsign::pki {

// A key whose private half is elsewhere.
struct Signer {
  std::string public_key_info;  // A SubjectPublicKeyInfo.
  std::string algorithm;        // The AlgorithmIdentifier of its signatures.
  // Signs the message itself, with no context.
  std::function<absl::StatusOr<std::string>(ByteView)> sign;
};

// The algorithm must have an OID.
std::string AlgorithmIdentifier(const Algorithm& algorithm);

absl::StatusOr<std::string> SignEnvelope(const Signer& signer,
                                         std::string_view contents);

// The core checks ML-DSA and composite signatures. `verify_classical` is
// BoringSSL's function for the structure, and checks RSA, ECDSA and Ed25519.
// Weak keys and hashes are refused. Fails with InvalidArgument.
absl::Status CheckEnvelope(std::string_view der,
                           std::string_view public_key_info,
                           absl::FunctionRef<int(EVP_PKEY*)> verify_classical);

}  // namespace pqsign::pki

#endif  // PQSIGN_FORMATS_PKI_SIGNER_H_
