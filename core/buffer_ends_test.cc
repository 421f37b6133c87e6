// Packing reads and writes whole vectors, past the fields that it needs. Here
// every buffer of a caller's ends at a guard page, so an overrun would crash.

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/kem.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/signature.h"
#include "core/testing/support.h"
#include "gtest/gtest.h"

namespace pqsign {
namespace {

class BufferEnds : public VariantTest {
 protected:
  ~BufferEnds() override {
    for (void* region : regions_) munmap(region, 2 * kRoom);
  }

  MutableByteView Guarded(size_t size) {
    void* region =
        mmap(nullptr, 2 * kRoom, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK_EQ(mprotect(region, kRoom, PROT_READ | PROT_WRITE), 0);
    regions_.push_back(region);
    return {static_cast<uint8_t*>(region) + kRoom - size, size};
  }

  ByteView Guarded(ByteView bytes) {
    const MutableByteView copy = Guarded(bytes.size());
    std::ranges::copy(bytes, copy.begin());
    return copy;
  }

  ByteView GuardedRandom(size_t size) { return Guarded(AsBytes(Random(size))); }

  SigningKey::Storage Storage() {
    return SigningKey::Storage(Guarded(SigningKey::kStorageSize));
  }

 private:
  static constexpr size_t kRoom = 16384;
  std::vector<void*> regions_;
};

using SigningBufferEnds = BufferEnds;

TEST_P(SigningBufferEnds, AreRespected) {
  const SigningKey key =
      SigningKey::FromSeed(algorithm(), GuardedRandom(algorithm().seed_size),
                           Storage(), backend())
          .value();
  const VerifyingKey parsed =
      VerifyingKey::Parse(algorithm(), Guarded(key.verifying_key().encoded()),
                          backend())
          .value();
  for (const size_t size : {1, 71, 72, 137, 1000}) {
    SignJob job = {.key = &key,
                   .message = *Message::Pure(GuardedRandom(size)),
                   .signature = Guarded(algorithm().signature_size)};
    SignBatch({&job, 1});
    EXPECT_TRUE(Verify(parsed, job.message, Guarded(job.signature)));
  }
  // Zeros are in range, so the whole long form is read before it is refused.
  EXPECT_FALSE(SigningKey::FromPrivateKey(algorithm(),
                                          Guarded(algorithm().private_key_size),
                                          Storage(), backend())
                   .ok());
}

PQSIGN_TEST_ALL_VARIANTS(SigningBufferEnds);

using KemBufferEnds = BufferEnds;

TEST_P(KemBufferEnds, AreRespected) {
  const DecapsulationKey key =
      DecapsulationKey::FromSeed(algorithm(),
                                 GuardedRandom(algorithm().seed_size),
                                 Storage(), backend())
          .value();
  const EncapsulationKey parsed =
      EncapsulationKey::Parse(
          algorithm(), Guarded(key.encapsulation_key().encoded()), backend())
          .value();
  const MutableByteView ciphertext = Guarded(algorithm().ciphertext_size);
  const MutableByteView sent = Guarded(algorithm().shared_secret_size);
  const MutableByteView received = Guarded(algorithm().shared_secret_size);
  ASSERT_TRUE(Encapsulate(parsed, ciphertext, sent).ok());
  ASSERT_TRUE(Decapsulate(key, ciphertext, received).ok());
  EXPECT_EQ(AsText(sent), AsText(received));
  EXPECT_FALSE(key.HasPrivateKey(Guarded(algorithm().private_key_size)));
}

PQSIGN_TEST_ALL_VARIANTS(KemBufferEnds, "", Algorithm::Family::kKem);

}  // namespace
}  // namespace pqsign
