// The seam between core/kem.h and the back ends: a table of whole operations,
// which core/kem/table.cc fills once for each instruction set. Lengths are
// checked above it, and the stack is wiped above it.

#ifndef PQSIGN_CORE_KEM_KERNELS_H_
#define PQSIGN_CORE_KEM_KERNELS_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/internal/kernels.h"
#include "core/kem/algorithms.h"
#include "core/kem/schemes.h"

namespace pqsign::internal {

// The start of every expanded key. The rest has the back end's own layout.
struct alignas(64) ExpandedKemKey {
  // The encapsulation key, with room for its hash padding and for a vector to
  // overrun.
  std::array<uint8_t, kem::Rank4::kPublicKeySize + kShake256Rate + 64> encoded;
  std::array<uint8_t, kem::kUnitSize> hash;  // H(ek).
};

enum class KemKeyFault : uint8_t { kNone, kNotReduced, kWrongHash };

inline constexpr size_t kMaxKemRandomnessSize = 2 * kem::kUnitSize;

struct KemKernels {
  // Bytes of 64-byte aligned `memory`.
  size_t key_size;
  // Bytes that `encapsulate` reads from `randomness`.
  size_t randomness_size;
  // Upper bounds on the stack in which `generate`, `import` and `matches`, and
  // the last two, leave secrets.
  size_t key_stack_size;
  size_t stack_size;

  // Each builds an ExpandedKemKey at the start of `memory`. At most
  // kMaxSecretSize bytes go to `secret`.
  KemKeyFault (*parse)(const uint8_t* public_key, void* memory);
  void (*generate)(const uint8_t* seed, void* memory, void* secret);
  // This and the next are null if there is no long form.
  KemKeyFault (*import)(const uint8_t* private_key, void* memory, void* secret);
  bool (*matches)(const ExpandedKemKey& key, const uint8_t* secret,
                  const uint8_t* private_key);

  void (*encapsulate)(const ExpandedKemKey& key, const uint8_t* randomness,
                      uint8_t* ciphertext, uint8_t* shared_secret);
  void (*decapsulate)(const ExpandedKemKey& key, const uint8_t* secret,
                      const uint8_t* ciphertext, uint8_t* shared_secret);
};

// Indexed by Algorithm::index_in_family.
using KemTable = std::array<KemKernels, kKemAlgorithms.size()>;

namespace portable {
extern const KemTable kKemTable;
}  // namespace portable
namespace avx2 {
extern const KemTable kKemTable;
}  // namespace avx2
namespace avx512 {
extern const KemTable kKemTable;
}  // namespace avx512

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_KEM_KERNELS_H_
