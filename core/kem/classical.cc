#include "core/kem/classical.h"

#include <openssl/curve25519.h>
#include <openssl/sha.h>

#include <cstdint>

#include "core/bytes.h"
#include "core/internal/declassify.h"
#include "core/kem/schemes.h"

namespace pqsign::internal::kem {

void Sha256(ByteView input, uint8_t* digest) {
  SHA256(input.data(), input.size(), digest);
  InheritTaint(digest, SHA256_DIGEST_LENGTH, input.data(), input.size());
}

void Sha512(ByteView input, uint8_t* digest) {
  SHA512(input.data(), input.size(), digest);
  InheritTaint(digest, SHA512_DIGEST_LENGTH, input.data(), input.size());
}

void X25519Multiply(const uint8_t* scalar, const uint8_t* point, uint8_t* out) {
  X25519(out, scalar, point);  // It fails only to say that `out` is zero.
  InheritTaint(out, kX25519Size, scalar, kX25519Size);
}

void X25519MultiplyBase(const uint8_t* scalar, uint8_t* out) {
  X25519_public_from_private(out, scalar);
  InheritTaint(out, kX25519Size, scalar, kX25519Size);
}

}  // namespace pqsign::internal::kem
