// Keys, expanded once and kept ready for use. Both kinds are immutable, so any
// number of threads may use one at a time.

#ifndef PQSIGN_CORE_KEYS_H_
#define PQSIGN_CORE_KEYS_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"

namespace pqsign {

namespace internal {
struct ExpandedKey;
struct SchemeKernels;
class BatchRunner;
}  // namespace internal

// The most stack that a call into the core uses. Secrets pass through the
// caller's stack, and are wiped from it and from the vector registers before
// the call returns.
inline constexpr size_t kCoreStackSize = size_t{160} * 1024;

// A public key with its matrix expanded. Copies share that memory.
class VerifyingKey {
 public:
  // Fails with InvalidArgument if `algorithm` does not sign, or `encoded` has
  // the wrong length or an ECDSA point that is not on its curve. An Ed25519
  // point is decoded with each signature, and a bad one verifies none.
  static absl::StatusOr<VerifyingKey> Parse(
      const Algorithm& algorithm, ByteView encoded,
      Backend backend = Backend::Fastest());

  const Algorithm& algorithm() const { return *algorithm_; }
  Backend backend() const { return backend_; }

  // FIPS 204's pkEncode, followed by a composite's classical key.
  ByteView encoded() const;

  // Bytes of ordinary heap that this key keeps alive.
  size_t memory_size() const { return memory_size_; }

 private:
  friend class SigningKey;
  friend class MessageHasher;
  friend class internal::BatchRunner;

  // Allocates the memory, which a kernel must then fill.
  VerifyingKey(const Algorithm& algorithm, Backend backend, bool for_signing);

  const internal::SchemeKernels& kernels() const;
  internal::ExpandedKey& expanded() const;

  const Algorithm* algorithm_;
  Backend backend_;
  size_t memory_size_;
  std::shared_ptr<void> memory_;
};

// A private key. Its secrets (K, s1, s2 and any classical key) live only in
// storage that the caller lends, so the caller decides whether they are locked
// in memory.
class SigningKey {
 public:
  static constexpr size_t kStorageSize = 2048;

  // Needs no alignment. It must outlive the key, whose destructor wipes it.
  using Storage = std::span<uint8_t, kStorageSize>;

  // FIPS 204, Algorithm 6. Fails with InvalidArgument if `seed` has the wrong
  // length. The seed is not kept.
  static absl::StatusOr<SigningKey> FromSeed(
      const Algorithm& algorithm, ByteView seed, Storage storage,
      Backend backend = Backend::Fastest());

  // Reads the long form: FIPS 204's skEncode, or a composite's private key.
  // Fails with InvalidArgument, and names the cause, if the length is wrong, s1
  // or s2 is out of range, or t0 or tr does not follow from the rest.
  static absl::StatusOr<SigningKey> FromPrivateKey(
      const Algorithm& algorithm, ByteView private_key, Storage storage,
      Backend backend = Backend::Fastest());

  const Algorithm& algorithm() const { return verifying_key_.algorithm(); }
  const VerifyingKey& verifying_key() const { return verifying_key_; }

  // Whether `private_key` is this key's long form, compared in constant time.
  // Nothing exports a key.
  bool HasPrivateKey(ByteView private_key) const;

 private:
  friend class internal::BatchRunner;

  struct WipeStorage {
    void operator()(uint8_t* storage) const;
  };

  SigningKey(const Algorithm& algorithm, Backend backend, Storage storage);

  // Each fills the key in, from bytes of the right length.
  absl::Status Generate(ByteView seed);
  absl::Status Import(ByteView private_key);

  VerifyingKey verifying_key_;
  std::unique_ptr<uint8_t, WipeStorage> secret_;
};

}  // namespace pqsign

#endif  // PQSIGN_CORE_KEYS_H_
