#include "server/keys/seal.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/log/check.h"
#include "core/bytes.h"
#include "core/secret.h"
#include "core/shake.h"
#include "openssl/aead.h"
#include "openssl/err.h"
#include "server/memory/locked_thread.h"
#include "server/memory/stack_secret.h"

namespace pqsign {
namespace {

constexpr size_t kNonceSize = 12;
constexpr size_t kTagSize = 16;

// BoringSSL keeps the key schedule inside the context, and so on this stack.
class Cipher {
 public:
  explicit Cipher(SealingKey key) {
    CHECK(LockedThread::IsCurrent());
    CHECK(EVP_AEAD_CTX_init(&context_, EVP_aead_aes_256_gcm_siv(), key.data(),
                            key.size(), kTagSize, nullptr));
  }
  Cipher(const Cipher&) = delete;
  Cipher& operator=(const Cipher&) = delete;
  ~Cipher() {
    EVP_AEAD_CTX_cleanup(&context_);
    Wipe({reinterpret_cast<uint8_t*>(&context_), sizeof(context_)});
    WipeTraces(kLibraryStackSize);
  }

  const EVP_AEAD_CTX* get() const { return &context_; }

 private:
  EVP_AEAD_CTX context_;
};

}  // namespace

std::string Seal(SealingKey key, std::string_view associated, ByteView secret) {
  std::string sealed(kNonceSize + secret.size() + kTagSize, '\0');
  const MutableByteView nonce = AsMutableBytes(sealed).first(kNonceSize);
  const MutableByteView body = AsMutableBytes(sealed).subspan(kNonceSize);
  FillRandom(nonce);
  const Cipher cipher(key);
  size_t size = 0;
  CHECK(EVP_AEAD_CTX_seal(cipher.get(), body.data(), &size, body.size(),
                          nonce.data(), nonce.size(), secret.data(),
                          secret.size(), AsBytes(associated).data(),
                          associated.size()));
  return sealed;
}

std::optional<ByteView> Unseal(SealingKey key, std::string_view associated,
                               std::string_view sealed, MutableByteView out) {
  if (sealed.size() < kNonceSize) return std::nullopt;
  const ByteView nonce = AsBytes(sealed).first(kNonceSize);
  const ByteView body = AsBytes(sealed).subspan(kNonceSize);
  const Cipher cipher(key);
  size_t size = 0;
  if (!EVP_AEAD_CTX_open(cipher.get(), out.data(), &size, out.size(),
                         nonce.data(), nonce.size(), body.data(), body.size(),
                         AsBytes(associated).data(), associated.size())) {
    ERR_clear_error();
    return std::nullopt;
  }
  return out.first(size);
}

void DeriveSeed(SealingKey key, std::string_view purpose,
                MutableByteView seed) {
  CallAndWipe(kLibraryStackSize, [&] {
    Shake::Shake256().Absorb(AsBytes(purpose)).Absorb(key).Squeeze(seed);
  });
}

}  // namespace pqsign
