// Key encapsulation: ML-KEM, X-Wing and round-3 Kyber. Keys are expanded once
// and kept ready for use. Both kinds are immutable, so any number of threads
// may use one at a time. No call uses more than kCoreStackSize of stack, and
// each wipes what it left there.

#ifndef PQSIGN_CORE_KEM_H_
#define PQSIGN_CORE_KEM_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/keys.h"

namespace pqsign {

namespace internal {
struct ExpandedKemKey;
struct KemKernels;
}  // namespace internal

class DecapsulationKey;

// A public key with its matrix expanded and its hash taken. Copies share that
// memory.
class EncapsulationKey {
 public:
  // Fails with InvalidArgument, and names the cause, if `algorithm` is not a
  // KEM, the length is wrong, or a coefficient is not below q (FIPS 203,
  // section 7.2). Round-3 Kyber has no such check, and reduces them.
  static absl::StatusOr<EncapsulationKey> Parse(
      const Algorithm& algorithm, ByteView encoded,
      Backend backend = Backend::Fastest());

  const Algorithm& algorithm() const { return *algorithm_; }
  Backend backend() const { return backend_; }

  // FIPS 203's ek.
  ByteView encoded() const;

  // Bytes of ordinary heap that this key keeps alive.
  size_t memory_size() const;

  // Bytes of randomness that one encapsulation takes.
  size_t randomness_size() const;

 private:
  friend class DecapsulationKey;
  friend absl::Status EncapsulateForTesting(const EncapsulationKey& key,
                                            ByteView randomness,
                                            MutableByteView ciphertext,
                                            MutableByteView shared_secret);
  friend absl::Status Decapsulate(const DecapsulationKey& key,
                                  ByteView ciphertext,
                                  MutableByteView shared_secret);

  // Allocates the memory, which a kernel must then fill.
  EncapsulationKey(const Algorithm& algorithm, Backend backend);

  const internal::ExpandedKemKey& expanded() const;

  const Algorithm* algorithm_;
  Backend backend_;
  const internal::KemKernels* kernels_;
  std::shared_ptr<void> memory_;
};

// A private key. Its secrets (s, z and X-Wing's scalar) live only in storage
// that the caller lends, so the caller decides whether they are locked in
// memory.
class DecapsulationKey {
 public:
  static constexpr size_t kStorageSize = SigningKey::kStorageSize;

  // Needs no alignment. It must outlive the key, whose destructor wipes it.
  using Storage = SigningKey::Storage;

  // FIPS 203, Algorithm 16. The seed is d and then z, or X-Wing's 32 bytes, and
  // is not kept. Fails with InvalidArgument if `algorithm` is not a KEM, or the
  // length is wrong.
  static absl::StatusOr<DecapsulationKey> FromSeed(
      const Algorithm& algorithm, ByteView seed, Storage storage,
      Backend backend = Backend::Fastest());

  // Reads the long form, FIPS 203's dk, which X-Wing lacks. Fails with
  // InvalidArgument, and names the cause, if the length is wrong, Parse would
  // refuse the public key inside, or H(ek) is not its hash (section 7.3). Only
  // PairwiseTest shows whether s belongs to that public key.
  static absl::StatusOr<DecapsulationKey> FromPrivateKey(
      const Algorithm& algorithm, ByteView private_key, Storage storage,
      Backend backend = Backend::Fastest());

  const Algorithm& algorithm() const { return encapsulation_key_.algorithm(); }
  const EncapsulationKey& encapsulation_key() const {
    return encapsulation_key_;
  }

  // Whether `private_key` is this key's long form, compared in constant time.
  // Nothing exports a key.
  bool HasPrivateKey(ByteView private_key) const;

 private:
  friend absl::Status Decapsulate(const DecapsulationKey& key,
                                  ByteView ciphertext,
                                  MutableByteView shared_secret);

  struct WipeStorage {
    void operator()(uint8_t* storage) const;
  };

  DecapsulationKey(const Algorithm& algorithm, Backend backend,
                   Storage storage);

  EncapsulationKey encapsulation_key_;
  std::unique_ptr<uint8_t, WipeStorage> secret_;
};

// Makes a new shared secret, and the ciphertext that carries it, with
// randomness from the kernel. Fails with InvalidArgument, and writes nothing,
// unless both outputs have exactly the algorithm's sizes.
absl::Status Encapsulate(const EncapsulationKey& key,
                         MutableByteView ciphertext,
                         MutableByteView shared_secret);

// The same with chosen randomness: ML-KEM's m, the 32 bytes that Kyber hashes
// to give m, or X-Wing's 64 bytes. Whoever knows it knows the shared secret.
absl::Status EncapsulateForTesting(const EncapsulationKey& key,
                                   ByteView randomness,
                                   MutableByteView ciphertext,
                                   MutableByteView shared_secret);

// Fails with InvalidArgument, and writes nothing, if either length is wrong. A
// forged or damaged ciphertext is not an error: it gives an unrelated secret,
// in the same time.
absl::Status Decapsulate(const DecapsulationKey& key, ByteView ciphertext,
                         MutableByteView shared_secret);

// The checks to run before trusting a back end or a key. Both fail with
// Internal, and say which step went wrong.

// Known answers for key generation, encapsulation, decapsulation and implicit
// rejection, for each KEM.
absl::Status KemKnownAnswerTest(Backend backend);

// Encapsulates to a fresh parse of the encoded public key, and decapsulates.
absl::Status PairwiseTest(const DecapsulationKey& key);

}  // namespace pqsign

#endif  // PQSIGN_CORE_KEM_H_
