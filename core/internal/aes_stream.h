// The AES-256-CTR keystream that Dilithium-AES and Kyber-90s expand seeds with.
// It is BoringSSL's: AES-NI where there is some, and constant-time everywhere.

#ifndef PQSIGN_CORE_INTERNAL_AES_STREAM_H_
#define PQSIGN_CORE_INTERNAL_AES_STREAM_H_

#include <cstddef>
#include <cstdint>

namespace pqsign::internal {

// Writes `size` bytes of the stream, from byte `offset` on. The key has 32
// bytes. The counter block is `nonce` in two little-endian bytes, ten zeros and
// a big-endian block number. The key schedule stays on the stack, unwiped.
void AesStream(const uint8_t* key, uint16_t nonce, size_t offset, uint8_t* out,
               size_t size);

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_INTERNAL_AES_STREAM_H_
