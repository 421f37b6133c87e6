// What the KEMs take from BoringSSL, besides AES. The back ends call it through
// these, so that none of its inline code is compiled with their instructions.

#ifndef PQSIGN_CORE_KEM_CLASSICAL_H_
#define PQSIGN_CORE_KEM_CLASSICAL_H_

#include <cstdint>

#include "core/bytes.h"

namespace pqsign::internal::kem {

void Sha256(ByteView input, uint8_t* digest);
void Sha512(ByteView input, uint8_t* digest);

// RFC 7748. All values have 32 bytes. A point of small order gives zeros, which
// X-Wing hashes like any other result.
void X25519Multiply(const uint8_t* scalar, const uint8_t* point, uint8_t* out);
void X25519MultiplyBase(const uint8_t* scalar, uint8_t* out);

}  // namespace pqsign::internal::kem

#endif  // PQSIGN_CORE_KEM_CLASSICAL_H_
