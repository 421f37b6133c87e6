#include "core/composite/composite.h"

#include <openssl/digest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "core/bytes.h"
#include "core/composite/classical.h"
#include "core/composite/schemes.h"
#include "core/internal/declassify.h"
#include "core/internal/framed_message.h"
#include "core/internal/kernels.h"
#include "core/internal/schemes.h"
#include "core/shake.h"

namespace pqsign::internal {
namespace {

// The classical halves go after ML-DSA's.
constexpr auto kPublicKeyOffsets =
    AllSchemes::Map([]<class S>(S /*scheme*/) { return S::kPublicKeySize; });
constexpr auto kSignatureOffsets =
    AllSchemes::Map([]<class S>(S /*scheme*/) { return S::kSignatureSize; });
constexpr size_t kSecretOffset = kMaxSecretSize - kP521.secret_size;
static_assert(kSeedSize + (Level5::kK + Level5::kL) * kN / 2 <= kSecretOffset);
static_assert(Level5::kPublicKeySize + kP521.public_key_size <=
              sizeof(ExpandedKey::encoded));

auto* ClassicalPart(const Composite& composite, auto& key) {
  return &key.encoded[kPublicKeyOffsets[composite.ml_dsa]];
}

absl::Status Invalid(const Composite& composite, std::string_view fault) {
  return absl::InvalidArgumentError(
      absl::StrCat("the ", composite.name(), " ", fault));
}

// M' = Prefix || Label || len(ctx) || ctx || PH(M), for each task. It points
// each task at its M', which ML-DSA signs with the label as its context.
class Representatives {
 public:
  template <class Task>
  Representatives(const Composite& composite, std::span<Task> tasks)
      : entries_(tasks.size()) {
    for (size_t i = 0; i < tasks.size(); ++i) {
      const FramedMessage& message = *tasks[i].message;
      auto& [bytes, framed] = entries_[i];
      bytes =
          absl::StrCat("CompositeAlgorithmSignatures2025", composite.label,
                       AsText(ByteView(message.header).last(1)),
                       AsText(message.context), Prehash(composite, message));
      framed = {.header = {0, static_cast<uint8_t>(composite.label.size())},
                .context = AsBytes(composite.label),
                .body = AsBytes(bytes)};
      tasks[i].message = &framed;
    }
  }

 private:
  static std::string Prehash(const Composite& composite,
                             const FramedMessage& message) {
    if (!message.hash_oid.empty()) return std::string(AsText(message.body));
    const EVP_MD* hash = Sha2(composite.prehash);
    std::string digest(EVP_MD_size(hash), '\0');
    CHECK(EVP_Digest(message.body.data(), message.body.size(),
                     AsMutableBytes(digest).data(), nullptr, hash, nullptr));
    return digest;
  }

  struct Entry {
    std::string bytes;
    FramedMessage framed;
  };
  std::vector<Entry> entries_;
};

}  // namespace

absl::Status ParseClassicalHalf(const Composite& composite, ByteView public_key,
                                ExpandedKey& key) {
  uint8_t* const classical = ClassicalPart(composite, key);
  std::ranges::copy(public_key.last(composite.classical.public_key_size),
                    classical);
  return IsClassicalPublicKey(composite.classical, classical)
             ? absl::OkStatus()
             : Invalid(composite,
                       "public key has a point that is not on its curve");
}

// An Ed25519 key is its seed. An ECDSA scalar is the first in range (FIPS
// 186-5, A.2.2) of the candidates SHAKE256(seed || counter), cut to the order's
// bits.
absl::Status GenerateClassicalHalf(const Composite& composite, ByteView seed,
                                   ExpandedKey& key, uint8_t* secret) {
  const ClassicalScheme& scheme = composite.classical;
  if (!scheme.is_ecdsa())
    return ImportClassicalHalf(composite, seed, key, secret);
  uint8_t* const scalar = secret + kSecretOffset;
  for (uint8_t counter = 0; counter < UINT8_MAX; ++counter) {
    Shake::Shake256()
        .Absorb(seed)
        .Absorb({&counter, 1})
        .Squeeze({scalar, scheme.secret_size});
    if (scheme.curve == kP521.curve) scalar[0] &= 1;
    if (ClassicalPublicKey(scheme, scalar, ClassicalPart(composite, key))) {
      return absl::OkStatus();
    }
  }
  return absl::InternalError("no ECDSA key came of the seed");
}

absl::Status ImportClassicalHalf(const Composite& composite,
                                 ByteView private_key, ExpandedKey& key,
                                 uint8_t* secret) {
  const ClassicalScheme& scheme = composite.classical;
  const uint8_t* const found = DecodeClassicalKey(scheme, private_key);
  if (found == nullptr) {
    return Invalid(composite, absl::StrCat("private key does not end in an "
                                           "ECPrivateKey on ",
                                           scheme.curve));
  }
  std::memcpy(secret + kSecretOffset, found, scheme.secret_size);
  return ClassicalPublicKey(scheme, found, ClassicalPart(composite, key))
             ? absl::OkStatus()
             : Invalid(composite, "private key has a scalar out of range");
}

void SignComposites(const Composite& composite, const SchemeKernels& ml_dsa,
                    std::span<SignTask> tasks) {
  const Representatives representatives(composite, tasks);
  ml_dsa.sign(tasks);
  const size_t offset = kSignatureOffsets[composite.ml_dsa];
  for (SignTask& task : tasks) {
    if (!task.succeeded) continue;
    const size_t size =
        ClassicalSign(composite.classical, task.secret + kSecretOffset,
                      ClassicalPart(composite, *task.key), task.message->body,
                      task.signature + offset);
    Declassify(task.signature + offset, size);  // It is about to be published.
    task.succeeded = size != 0;
    if (!task.succeeded) std::memset(task.signature, 0, task.signature_size);
    task.signature_size = offset + size;
  }
}

void VerifyComposites(const Composite& composite, const SchemeKernels& ml_dsa,
                      std::span<VerifyTask> tasks) {
  const Representatives representatives(composite, tasks);
  std::vector<ByteView> classical;
  classical.reserve(tasks.size());
  for (VerifyTask& task : tasks) {
    const ByteView whole(task.signature, task.signature_size);
    task.signature_size =
        std::min(whole.size(), kSignatureOffsets[composite.ml_dsa]);
    classical.push_back(whole.subspan(task.signature_size));
  }
  ml_dsa.verify(tasks);
  for (size_t i = 0; i < tasks.size(); ++i) {
    const VerifyTask& task = tasks[i];
    *task.valid =
        *task.valid && ClassicalVerify(composite.classical,
                                       ClassicalPart(composite, *task.key),
                                       task.message->body, classical[i]);
  }
}

}  // namespace pqsign::internal
