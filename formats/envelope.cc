#include "formats/envelope.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/log/check.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "core/bytes.h"
#include "core/kem.h"
#include "core/secret.h"
#include "formats/custody.h"
#include "openssl/aead.h"
#include "openssl/err.h"

namespace pqsign {
namespace {

constexpr size_t kTagSize = 16;
constexpr size_t kCipherStackSize = size_t{16} * 1024;

using SharedSecret = std::array<uint8_t, 32>;

// Runs BoringSSL's seal or open, and wipes `key`, which serves only once.
bool RunCipher(decltype(EVP_AEAD_CTX_seal)* direction, SharedSecret& key,
               std::string_view label, ByteView in, MutableByteView out) {
  bool done = false;
  CallAndWipe(kCipherStackSize, [&] {
    constexpr std::array<uint8_t, 12> kNonce = {};
    bssl::ScopedEVP_AEAD_CTX context;
    CHECK(EVP_AEAD_CTX_init(context.get(), EVP_aead_aes_256_gcm_siv(),
                            key.data(), key.size(), kTagSize, nullptr));
    size_t size = 0;
    done = direction(context.get(), out.data(), &size, out.size(),
                     kNonce.data(), kNonce.size(), in.data(), in.size(),
                     AsBytes(label).data(), label.size()) == 1;
  });
  Wipe(key);
  ERR_clear_error();
  return done;
}

}  // namespace

size_t EnvelopeSize(size_t secret_size) {
  return CustodyKem().ciphertext_size + secret_size + kTagSize;
}

absl::StatusOr<std::string> Envelop(std::string_view public_key,
                                    std::string_view label, ByteView secret) {
  ABSL_ASSIGN_OR_RETURN(
      const EncapsulationKey key,
      EncapsulationKey::Parse(CustodyKem(), AsBytes(public_key)));
  std::string envelope(EnvelopeSize(secret.size()), '\0');
  const MutableByteView out = AsMutableBytes(envelope);
  const size_t split = CustodyKem().ciphertext_size;
  SharedSecret shared;
  ABSL_RETURN_IF_ERROR(Encapsulate(key, out.first(split), shared));
  CHECK(
      RunCipher(EVP_AEAD_CTX_seal, shared, label, secret, out.subspan(split)));
  return envelope;
}

bool OpenEnvelope(const DecapsulationKey& key, std::string_view label,
                  std::string_view envelope, MutableByteView secret) {
  const ByteView in = AsBytes(envelope);
  const size_t split = CustodyKem().ciphertext_size;
  SharedSecret shared;
  return in.size() == EnvelopeSize(secret.size()) &&
         Decapsulate(key, in.first(split), shared).ok() &&
         RunCipher(EVP_AEAD_CTX_open, shared, label, in.subspan(split), secret);
}

}  // namespace pqsign
