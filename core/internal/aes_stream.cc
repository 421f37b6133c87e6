#include "core/internal/aes_stream.h"

#include <openssl/aes.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/internal/declassify.h"

namespace pqsign::internal {

void AesStream(const uint8_t* key, uint16_t nonce, size_t offset, uint8_t* out,
               size_t size) {
  AES_KEY schedule;
  AES_set_encrypt_key(key, 256, &schedule);

  uint8_t counter[AES_BLOCK_SIZE] = {static_cast<uint8_t>(nonce),
                                     static_cast<uint8_t>(nonce >> 8)};
  const uint32_t block =
      __builtin_bswap32(static_cast<uint32_t>(offset / AES_BLOCK_SIZE));
  std::memcpy(counter + 12, &block, sizeof(block));

  uint8_t spare[AES_BLOCK_SIZE] = {};
  unsigned spare_used = 0;
  uint8_t skipped[AES_BLOCK_SIZE] = {};
  AES_ctr128_encrypt(skipped, skipped, offset % AES_BLOCK_SIZE, &schedule,
                     counter, spare, &spare_used);
  std::memset(out, 0, size);
  AES_ctr128_encrypt(out, out, size, &schedule, counter, spare, &spare_used);
  InheritTaint(out, size, key, 32);
}

}  // namespace pqsign::internal
