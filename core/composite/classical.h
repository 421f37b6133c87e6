// Ed25519 and ECDSA, from BoringSSL, behind one interface. A secret is
// `secret_size` bytes that the caller holds, and leaves copies on the stack.

#ifndef PQSIGN_CORE_COMPOSITE_CLASSICAL_H_
#define PQSIGN_CORE_COMPOSITE_CLASSICAL_H_

#include <openssl/base.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/bytes.h"
#include "core/composite/schemes.h"

namespace pqsign::internal {

// Takes "SHA2-256", "SHA2-384" or "SHA2-512".
const EVP_MD* Sha2(std::string_view name);

// Returns false if an ECDSA scalar is not in [1, n).
bool ClassicalPublicKey(const ClassicalScheme& scheme, const uint8_t* secret,
                        uint8_t* public_key);

// Whether an ECDSA key is an uncompressed point on its curve.
bool IsClassicalPublicKey(const ClassicalScheme& scheme,
                          const uint8_t* public_key);

// Finds the secret in the draft's encoding of a private key, or returns null.
const uint8_t* DecodeClassicalKey(const ClassicalScheme& scheme,
                                  ByteView private_key);

// Returns the signature's length, or 0 on failure.
size_t ClassicalSign(const ClassicalScheme& scheme, const uint8_t* secret,
                     const uint8_t* public_key, ByteView message,
                     uint8_t* signature);

bool ClassicalVerify(const ClassicalScheme& scheme, const uint8_t* public_key,
                     ByteView message, ByteView signature);

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_COMPOSITE_CLASSICAL_H_
