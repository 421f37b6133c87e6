// Generates, imports, encapsulates and decapsulates with tainted secrets, on
// the back end that it is compiled for. It keeps to the kernels' own interface,
// as MemorySanitizer cannot see into the C++ libraries.
//
//   kem [branch|address|rejection]

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string_view>

#include "core/algorithm_row.h"
#include "core/internal/declassify.h"
#include "core/internal/kernels.h"
#include "core/kem/algorithms.h"
#include "core/kem/kernels.h"
#include "core/kem/schemes.h"
#include "tests/constant_time/taint.h"

namespace pqsign::internal {
namespace {

using kem::kUnitSize;

alignas(64) uint8_t memory[size_t{16} * 1024];
uint8_t secret[kMaxSecretSize];
const auto* const kKey = reinterpret_cast<const ExpandedKemKey*>(memory);

// Branches on every byte, and so shows that they are all public.
void RequirePublic(const uint8_t* bytes, size_t size) {
  for (size_t i = 0; i < size; ++i) Leak("branch", &bytes[i]);
}

void RoundTrip(const Algorithm& algorithm, const KemKernels& kernels,
               std::string_view leak) {
  std::array<uint8_t, kMaxKemRandomnessSize> randomness = {};
  std::array<uint8_t, kem::Rank4::kCiphertextSize> ciphertext;
  std::array<uint8_t, kUnitSize> sent;
  std::array<uint8_t, kUnitSize> received;
  Taint(randomness.data(), randomness.size());
  kernels.encapsulate(*kKey, randomness.data(), ciphertext.data(), sent.data());
  RequirePublic(kKey->encoded.data(), algorithm.public_key_size);
  RequirePublic(ciphertext.data(), algorithm.ciphertext_size);

  kernels.decapsulate(*kKey, secret, ciphertext.data(), received.data());
  // The taint must have come all the way through to the shared secret.
  Leak(leak, received.data());
  Require(Declassified(received) == Declassified(sent), "decapsulate");

  ciphertext[0] ^= 1;
  kernels.decapsulate(*kKey, secret, ciphertext.data(), received.data());
  Require(Declassified(received) != Declassified(sent), "reject");
}

// With z public, the secret of a rejection is tainted only by the outcome of
// the re-encryption, which must not have been declassified.
void LeakRejection(const Algorithm& algorithm, const KemKernels& kernels) {
  Declassify(&secret[algorithm.public_key_size - kUnitSize], kUnitSize);
  const std::array<uint8_t, kem::Rank4::kCiphertextSize> forged = {1};
  std::array<uint8_t, kUnitSize> received;
  kernels.decapsulate(*kKey, secret, forged.data(), received.data());
  Leak("branch", received.data());
}

// The secrets start with the packed s, and z follows.
void ImportLongForm(const Algorithm& algorithm, const KemKernels& kernels) {
  std::array<uint8_t, kem::Rank4::kPrivateKeySize> form;
  const size_t s_size = algorithm.public_key_size - kUnitSize;
  uint8_t* next = std::copy_n(secret, s_size, form.data());
  next = std::copy_n(kKey->encoded.data(), algorithm.public_key_size, next);
  next = std::copy_n(kKey->hash.data(), kUnitSize, next);
  std::copy_n(secret + s_size, kUnitSize, next);
  Taint(form.data(), form.size());
  Require(kernels.import(form.data(), memory, secret) == KemKeyFault::kNone,
          "import");
  Require(kernels.matches(*kKey, secret, form.data()), "match");
}

void Run(std::string_view leak) {
  for (size_t i = 0; i < kKemAlgorithms.size(); ++i) {
    const Algorithm& algorithm = kKemAlgorithms[i];
    const KemKernels& kernels = PQSIGN_TARGET::kKemTable[i];
    Require(kernels.key_size <= sizeof(memory), "room for the key");

    std::array<uint8_t, 2 * kUnitSize> seed = {};
    Taint(seed.data(), seed.size());
    kernels.generate(seed.data(), memory, secret);
    if (leak == "rejection") LeakRejection(algorithm, kernels);
    RoundTrip(algorithm, kernels, leak);
    if (algorithm.private_key_size != 0) {
      ImportLongForm(algorithm, kernels);
      RoundTrip(algorithm, kernels, leak);
    }
    std::printf("checked %.*s\n", static_cast<int>(algorithm.name.size()),
                algorithm.name.data());
  }
}

}  // namespace
}  // namespace pqsign::internal

int main(int argc, char** argv) {
  pqsign::internal::Run(argc > 1 ? argv[1] : "");
}
