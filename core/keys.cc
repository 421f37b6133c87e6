#include "core/keys.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/internal/declassify.h"
#include "core/internal/kernels.h"
#include "core/internal/wrong_size.h"
#include "core/secret.h"

namespace pqsign {
namespace {

using internal::KeyFault;
using internal::WrongSize;

constexpr std::align_val_t kAlignment{alignof(internal::ExpandedKey)};

const char* Describe(KeyFault fault) {
  if (fault == KeyFault::kSecretOutOfRange) return "s1 or s2 is out of range";
  if (fault == KeyFault::kWrongT0) return "t0 does not follow from s1 and s2";
  return "tr is not the hash of the public key";
}

}  // namespace

VerifyingKey::VerifyingKey(const Algorithm& algorithm, Backend backend,
                           bool for_signing)
    : algorithm_(&algorithm),
      backend_(backend),
      memory_size_(for_signing ? kernels().signing_key_size
                               : kernels().verifying_key_size),
      memory_(operator new(memory_size_, kAlignment),
              [](void* memory) { operator delete(memory, kAlignment); }) {}

absl::StatusOr<VerifyingKey> VerifyingKey::Parse(const Algorithm& algorithm,
                                                 ByteView encoded,
                                                 Backend backend) {
  if (encoded.size() != algorithm.public_key_size) {
    return WrongSize(algorithm.name, "public key", algorithm.public_key_size,
                     encoded.size());
  }
  VerifyingKey key(algorithm, backend, /*for_signing=*/false);
  key.kernels().parse(encoded.data(), key.memory_.get());
  return key;
}

ByteView VerifyingKey::encoded() const {
  return ByteView(expanded().encoded).first(algorithm_->public_key_size);
}

const internal::SchemeKernels& VerifyingKey::kernels() const {
  return backend_.kernels().schemes[algorithm_->index];
}

const internal::ExpandedKey& VerifyingKey::expanded() const {
  return *static_cast<const internal::ExpandedKey*>(memory_.get());
}

SigningKey::SigningKey(const Algorithm& algorithm, Backend backend,
                       Storage storage)
    : verifying_key_(algorithm, backend, /*for_signing=*/true),
      secret_(storage.data()) {
  static_assert(internal::kMaxSecretSize <= kStorageSize);
}

void SigningKey::WipeStorage::operator()(uint8_t* storage) const {
  Wipe({storage, kStorageSize});
}

absl::StatusOr<SigningKey> SigningKey::FromSeed(const Algorithm& algorithm,
                                                ByteView seed, Storage storage,
                                                Backend backend) {
  if (seed.size() != algorithm.seed_size) {
    return WrongSize(algorithm.name, "seed", algorithm.seed_size, seed.size());
  }
  SigningKey key(algorithm, backend, storage);
  const internal::SchemeKernels& kernels = key.verifying_key_.kernels();
  CallAndWipe(kernels.key_stack_size, [&] {
    kernels.generate(seed.data(), key.verifying_key_.memory_.get(),
                     storage.data());
  });
  return key;
}

absl::StatusOr<SigningKey> SigningKey::FromPrivateKey(
    const Algorithm& algorithm, ByteView private_key, Storage storage,
    Backend backend) {
  if (private_key.size() != algorithm.private_key_size) {
    return WrongSize(algorithm.name, "private key", algorithm.private_key_size,
                     private_key.size());
  }
  SigningKey key(algorithm, backend, storage);
  const internal::SchemeKernels& kernels = key.verifying_key_.kernels();
  KeyFault fault = KeyFault::kNone;
  CallAndWipe(kernels.key_stack_size, [&] {
    fault = kernels.import(private_key.data(), key.verifying_key_.memory_.get(),
                           storage.data());
  });
  if (fault != KeyFault::kNone) {
    return absl::InvalidArgumentError(
        absl::StrCat("the ", algorithm.name,
                     " private key is inconsistent: ", Describe(fault)));
  }
  return key;
}

bool SigningKey::HasPrivateKey(ByteView private_key) const {
  // A consistent long form is determined by its public key and its secrets.
  std::array<uint8_t, kStorageSize> storage;
  const absl::StatusOr<SigningKey> other = FromPrivateKey(
      algorithm(), private_key, storage, verifying_key_.backend());
  if (!other.ok()) return false;
  bool same = false;
  CallAndWipe(kStorageSize, [&] {
    uint8_t difference = 0;
    for (size_t i = 0; i < verifying_key_.kernels().secret_size; ++i) {
      difference |= secret_.get()[i] ^ storage[i];
    }
    same = internal::Declassified(difference == 0);  // The caller is told.
  });
  return same && absl::c_equal(verifying_key_.encoded(),
                               other->verifying_key_.encoded());
}

}  // namespace pqsign
