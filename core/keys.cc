#include "core/keys.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <string_view>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/composite/composite.h"
#include "core/composite/schemes.h"
#include "core/experimental/kernels.h"
#include "core/internal/declassify.h"
#include "core/internal/errors.h"
#include "core/internal/kernels.h"
#include "core/secret.h"
#include "openssl/mem.h"

namespace pqsign {
namespace {

using internal::CheckKeyInput;
using internal::Composite;
using internal::CompositeOf;
using internal::KeyFault;

constexpr auto kKind = Algorithm::Kind::kSignature;
constexpr std::align_val_t kAlignment{alignof(internal::ExpandedKey)};

const char* Describe(KeyFault fault) {
  if (fault == KeyFault::kSecretOutOfRange) return "s1 or s2 is out of range";
  if (fault == KeyFault::kWrongT0) return "t0 does not follow from s1 and s2";
  return "tr is not the hash of the public key";
}

size_t KeyStackSize(const Algorithm& algorithm,
                    const internal::SchemeKernels& kernels) {
  return std::max(kernels.key_stack_size, CompositeOf(algorithm) != nullptr
                                              ? internal::kClassicalStackSize
                                              : 0);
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
  absl::Status status = CheckKeyInput(algorithm, kKind, "public key",
                                      algorithm.public_key_size, encoded);
  if (!status.ok()) return status;
  VerifyingKey key(algorithm, backend, /*for_signing=*/false);
  key.kernels().parse(encoded.data(), key.memory_.get());
  if (const Composite* composite = CompositeOf(algorithm)) {
    status = internal::ParseClassicalHalf(*composite, encoded, key.expanded());
    if (!status.ok()) return status;
  }
  return key;
}

ByteView VerifyingKey::encoded() const {
  return ByteView(expanded().encoded).first(algorithm_->public_key_size);
}

const internal::SchemeKernels& VerifyingKey::kernels() const {
  const size_t index = algorithm_->index_in_family;
  if (algorithm_->family == Algorithm::Family::kDilithium2017) {
    return internal::kDilithium2017Kernels[index];
  }
  const Composite* composite = CompositeOf(*algorithm_);
  return backend_.kernels()
      .schemes[composite != nullptr ? composite->ml_dsa : index];
}

internal::ExpandedKey& VerifyingKey::expanded() const {
  return *static_cast<internal::ExpandedKey*>(memory_.get());
}

SigningKey::SigningKey(const Algorithm& algorithm, Backend backend,
                       Storage storage)
    : verifying_key_(algorithm, backend, /*for_signing=*/true),
      secret_(storage.data()) {
  static_assert(internal::kMaxSecretSize <= kStorageSize);
  Wipe(storage);  // Two keys are then equal if their storage is.
}

void SigningKey::WipeStorage::operator()(uint8_t* storage) const {
  Wipe({storage, kStorageSize});
}

absl::StatusOr<SigningKey> SigningKey::FromSeed(const Algorithm& algorithm,
                                                ByteView seed, Storage storage,
                                                Backend backend) {
  absl::Status status =
      CheckKeyInput(algorithm, kKind, "seed", algorithm.seed_size, seed);
  if (!status.ok()) return status;
  SigningKey key(algorithm, backend, storage);
  CallAndWipe(KeyStackSize(algorithm, key.verifying_key_.kernels()),
              [&] { status = key.Generate(seed); });
  if (!status.ok()) return status;
  return key;
}

absl::StatusOr<SigningKey> SigningKey::FromPrivateKey(
    const Algorithm& algorithm, ByteView private_key, Storage storage,
    Backend backend) {
  absl::Status status = CheckKeyInput(algorithm, kKind, "private key",
                                      algorithm.private_key_size, private_key);
  if (!status.ok()) return status;
  SigningKey key(algorithm, backend, storage);
  CallAndWipe(KeyStackSize(algorithm, key.verifying_key_.kernels()),
              [&] { status = key.Import(private_key); });
  if (!status.ok()) return status;
  return key;
}

// A composite's seed and private key both start with ML-DSA's seed.
absl::Status SigningKey::Generate(ByteView seed) {
  const VerifyingKey& key = verifying_key_;
  key.kernels().generate(seed.data(), key.memory_.get(), secret_.get());
  const Composite* composite = CompositeOf(algorithm());
  if (composite == nullptr) return absl::OkStatus();
  return internal::GenerateClassicalHalf(*composite,
                                         seed.subspan(internal::kSeedSize),
                                         key.expanded(), secret_.get());
}

absl::Status SigningKey::Import(ByteView private_key) {
  const VerifyingKey& key = verifying_key_;
  if (const Composite* composite = CompositeOf(algorithm())) {
    key.kernels().generate(private_key.data(), key.memory_.get(),
                           secret_.get());
    return internal::ImportClassicalHalf(
        *composite, private_key.subspan(internal::kSeedSize), key.expanded(),
        secret_.get());
  }
  const KeyFault fault = key.kernels().import(private_key.data(),
                                              key.memory_.get(), secret_.get());
  if (fault == KeyFault::kNone) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the ", algorithm().name,
                   " private key is inconsistent: ", Describe(fault)));
}

bool SigningKey::HasPrivateKey(ByteView private_key) const {
  // A consistent long form is determined by its public key and its secrets.
  std::array<uint8_t, kStorageSize> storage;
  const absl::StatusOr<SigningKey> other = FromPrivateKey(
      algorithm(), private_key, storage, verifying_key_.backend());
  if (!other.ok()) return false;
  bool same = false;
  CallAndWipe(kStorageSize, [&] {
    // The caller is told.
    same = internal::Declassified(
               CRYPTO_memcmp(secret_.get(), storage.data(), kStorageSize)) == 0;
  });
  return same && absl::c_equal(verifying_key_.encoded(),
                               other->verifying_key_.encoded());
}

}  // namespace pqsign
