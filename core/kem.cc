#include "core/kem.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/internal/errors.h"
#include "core/internal/kernels.h"
#include "core/kem/kernels.h"
#include "core/secret.h"

namespace pqsign {
namespace {

using internal::CheckKeyInput;
using internal::KemKeyFault;
using internal::WrongSize;

constexpr auto kKind = Algorithm::Kind::kKem;
constexpr std::align_val_t kAlignment{alignof(internal::ExpandedKemKey)};

const internal::KemTable& TableOf(Backend backend) {
  if (&backend.kernels() == &internal::avx512::kKernels) {
    return internal::avx512::kKemTable;
  }
  if (&backend.kernels() == &internal::avx2::kKernels) {
    return internal::avx2::kKemTable;
  }
  return internal::portable::kKemTable;
}

absl::Status InvalidKey(const Algorithm& algorithm, std::string_view what,
                        KemKeyFault fault) {
  return absl::InvalidArgumentError(
      absl::StrCat("the ", algorithm.name, " ", what, " is invalid: ",
                   fault == KemKeyFault::kNotReduced
                       ? "a coefficient of t is not below q"
                       : "H(ek) is not the hash of the public key"));
}

absl::Status CheckSizes(const Algorithm& algorithm, ByteView ciphertext,
                        ByteView shared_secret) {
  if (ciphertext.size() != algorithm.ciphertext_size) {
    return WrongSize(algorithm.name, "ciphertext", algorithm.ciphertext_size,
                     ciphertext.size());
  }
  if (shared_secret.size() != algorithm.shared_secret_size) {
    return WrongSize(algorithm.name, "shared secret",
                     algorithm.shared_secret_size, shared_secret.size());
  }
  return absl::OkStatus();
}

}  // namespace

EncapsulationKey::EncapsulationKey(const Algorithm& algorithm, Backend backend)
    : algorithm_(&algorithm),
      backend_(backend),
      kernels_(&TableOf(backend)[algorithm.index_in_family]),
      memory_(operator new(kernels_->key_size, kAlignment),
              [](void* memory) { operator delete(memory, kAlignment); }) {}

absl::StatusOr<EncapsulationKey> EncapsulationKey::Parse(
    const Algorithm& algorithm, ByteView encoded, Backend backend) {
  absl::Status status = CheckKeyInput(algorithm, kKind, "public key",
                                      algorithm.public_key_size, encoded);
  if (!status.ok()) return status;
  EncapsulationKey key(algorithm, backend);
  const KemKeyFault fault =
      key.kernels_->parse(encoded.data(), key.memory_.get());
  if (fault != KemKeyFault::kNone) {
    return InvalidKey(algorithm, "public key", fault);
  }
  return key;
}

ByteView EncapsulationKey::encoded() const {
  return ByteView(expanded().encoded).first(algorithm_->public_key_size);
}

size_t EncapsulationKey::memory_size() const { return kernels_->key_size; }

size_t EncapsulationKey::randomness_size() const {
  return kernels_->randomness_size;
}

const internal::ExpandedKemKey& EncapsulationKey::expanded() const {
  return *static_cast<const internal::ExpandedKemKey*>(memory_.get());
}

DecapsulationKey::DecapsulationKey(const Algorithm& algorithm, Backend backend,
                                   Storage storage)
    : encapsulation_key_(algorithm, backend), secret_(storage.data()) {
  static_assert(internal::kMaxSecretSize <= kStorageSize);
}

void DecapsulationKey::WipeStorage::operator()(uint8_t* storage) const {
  Wipe({storage, kStorageSize});
}

absl::StatusOr<DecapsulationKey> DecapsulationKey::FromSeed(
    const Algorithm& algorithm, ByteView seed, Storage storage,
    Backend backend) {
  absl::Status status =
      CheckKeyInput(algorithm, kKind, "seed", algorithm.seed_size, seed);
  if (!status.ok()) return status;
  DecapsulationKey key(algorithm, backend, storage);
  const EncapsulationKey& half = key.encapsulation_key_;
  CallAndWipe(half.kernels_->key_stack_size, [&] {
    half.kernels_->generate(seed.data(), half.memory_.get(), storage.data());
  });
  return key;
}

absl::StatusOr<DecapsulationKey> DecapsulationKey::FromPrivateKey(
    const Algorithm& algorithm, ByteView private_key, Storage storage,
    Backend backend) {
  absl::Status status = CheckKeyInput(algorithm, kKind, "private key",
                                      algorithm.private_key_size, private_key);
  if (!status.ok()) return status;
  DecapsulationKey key(algorithm, backend, storage);
  const EncapsulationKey& half = key.encapsulation_key_;
  KemKeyFault fault = KemKeyFault::kNone;
  CallAndWipe(half.kernels_->key_stack_size, [&] {
    fault = half.kernels_->import(private_key.data(), half.memory_.get(),
                                  storage.data());
  });
  if (fault != KemKeyFault::kNone) {
    return InvalidKey(algorithm, "private key", fault);
  }
  return key;
}

bool DecapsulationKey::HasPrivateKey(ByteView private_key) const {
  const size_t size = algorithm().private_key_size;
  if (size == 0 || private_key.size() != size) return false;
  const EncapsulationKey& half = encapsulation_key_;
  bool same = false;
  CallAndWipe(half.kernels_->key_stack_size, [&] {
    same = half.kernels_->matches(half.expanded(), secret_.get(),
                                  private_key.data());
  });
  return same;
}

absl::Status Encapsulate(const EncapsulationKey& key,
                         MutableByteView ciphertext,
                         MutableByteView shared_secret) {
  std::array<uint8_t, internal::kMaxKemRandomnessSize> buffer;
  const MutableByteView randomness =
      std::span(buffer).first(key.randomness_size());
  FillRandom(randomness);
  absl::Status status =
      EncapsulateForTesting(key, randomness, ciphertext, shared_secret);
  Wipe(randomness);
  return status;
}

absl::Status EncapsulateForTesting(const EncapsulationKey& key,
                                   ByteView randomness,
                                   MutableByteView ciphertext,
                                   MutableByteView shared_secret) {
  const internal::KemKernels& kernels = *key.kernels_;
  if (randomness.size() != kernels.randomness_size) {
    return WrongSize(key.algorithm().name, "randomness",
                     kernels.randomness_size, randomness.size());
  }
  absl::Status status = CheckSizes(key.algorithm(), ciphertext, shared_secret);
  if (!status.ok()) return status;
  CallAndWipe(kernels.stack_size, [&] {
    kernels.encapsulate(key.expanded(), randomness.data(), ciphertext.data(),
                        shared_secret.data());
  });
  return absl::OkStatus();
}

absl::Status Decapsulate(const DecapsulationKey& key, ByteView ciphertext,
                         MutableByteView shared_secret) {
  absl::Status status = CheckSizes(key.algorithm(), ciphertext, shared_secret);
  if (!status.ok()) return status;
  const EncapsulationKey& half = key.encapsulation_key_;
  CallAndWipe(half.kernels_->stack_size, [&] {
    half.kernels_->decapsulate(half.expanded(), key.secret_.get(),
                               ciphertext.data(), shared_secret.data());
  });
  return absl::OkStatus();
}

}  // namespace pqsign
