// The seam between the public API and the back ends: a table of whole
// operations, which core/kernels fills once for each instruction set. Lengths
// are checked above it, and the stack is wiped above it.

#ifndef PQSIGN_CORE_INTERNAL_KERNELS_H_
#define PQSIGN_CORE_INTERNAL_KERNELS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/bytes.h"
#include "core/internal/framed_message.h"
#include "core/internal/parameters.h"
#include "core/internal/schemes.h"
#include "core/sign_report.h"

namespace pqsign::internal {

using KeccakState = std::array<uint64_t, 25>;

inline constexpr size_t kShake128Rate = 168;
inline constexpr size_t kShake256Rate = 136;
inline constexpr uint8_t kShakeDomain = 0x1F;

// The start of every expanded key. The rest has the back end's own layout.
struct alignas(64) ExpandedKey {
  std::array<uint8_t, 64> tr;
  // pkEncode, with room for its hash padding and for a vector to overrun. A
  // composite's classical key replaces the padding.
  std::array<uint8_t, Level5::kPublicKeySize + kShake256Rate + 64> encoded;
};

// The most tasks in one call. A call to sign needs at least one.
inline constexpr size_t kMaxBatch = 64;

// FIPS 204, Appendix C, allows a limit on attempts. By its errata, 821 are all
// rejected with a probability below 2^-256.
inline constexpr uint32_t kMaxAttempts = 1000;

inline constexpr std::array<uint8_t, kSeedSize> kZeroRnd = {};

struct SignTask {
  const ExpandedKey* key;  // From `generate` or `import`.
  const uint8_t* secret;   // Likewise.
  const FramedMessage* message;
  const uint8_t* rnd;  // kZeroRnd itself, if the signature is deterministic.
  uint8_t* signature;
  uint8_t* mu;
  SignReport* report;         // Starts at zero.
  size_t signature_size = 0;  // Starts as the largest. A scheme may lower it.
  bool succeeded = false;
  // Round 3's randomized mode, for its known answers: rnd is the 64-byte mask
  // seed itself.
  bool rnd_is_mask_seed = false;
};

struct VerifyTask {
  const ExpandedKey* key;
  const FramedMessage* message;
  const uint8_t* signature;
  size_t signature_size;
  bool* valid;
};

enum class KeyFault : uint8_t { kNone, kSecretOutOfRange, kWrongT0, kWrongTr };

inline constexpr size_t kMaxSecretSize = 2048;

// A byte string, as the concatenation of a few others.
using Pieces = std::array<ByteView, 5>;

struct SchemeKernels {
  // Bytes of 64-byte aligned `memory` for `parse`, and for the other two.
  size_t verifying_key_size;
  size_t signing_key_size;
  // Bytes that `generate` and `import` write to `secret`.
  size_t secret_size;
  // Upper bounds on the stack in which those two, and `sign`, leave secrets.
  size_t key_stack_size;
  size_t sign_stack_size;

  // Each builds an ExpandedKey at the start of `memory`.
  void (*parse)(const uint8_t* public_key, void* memory);
  void (*generate)(const uint8_t* seed, void* memory, uint8_t* secret);
  KeyFault (*import)(const uint8_t* private_key, void* memory, uint8_t* secret);

  // What is hashed to give mu.
  Pieces (*mu_input)(const ExpandedKey& key, const FramedMessage& message);

  void (*sign)(std::span<SignTask> tasks);
  void (*verify)(std::span<const VerifyTask> tasks);

  // Whether mu is hashed with TurboSHAKE256 rather than SHAKE256.
  bool hashes_with_turbo = false;
};

// For each whole block of `input`, XORs it in and permutes. Returns the bytes
// that are left over.
using Absorb = ByteView (*)(KeccakState& state, size_t rate, ByteView input);

struct Kernels {
  Absorb absorb;        // With 24 rounds.
  Absorb absorb_turbo;  // With 12.

  // Indexed by Algorithm::index_in_family.
  std::array<SchemeKernels, AllSchemes::kSize> schemes;
};

namespace portable {
extern const Kernels kKernels;
}  // namespace portable
namespace avx2 {
extern const Kernels kKernels;
}  // namespace avx2
namespace avx512 {
extern const Kernels kKernels;
}  // namespace avx512

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_INTERNAL_KERNELS_H_
