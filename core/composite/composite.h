// Composite ML-DSA, as an addition to ML-DSA's keys and kernels.
//
// Keys and signatures are ML-DSA's, followed by the classical ones. Both halves
// sign the same representative of the message, which names the composite, so
// neither is of any use alone.

#ifndef PQSIGN_CORE_COMPOSITE_COMPOSITE_H_
#define PQSIGN_CORE_COMPOSITE_COMPOSITE_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "core/bytes.h"
#include "core/composite/schemes.h"
#include "core/internal/kernels.h"

namespace pqsign::internal {

// An upper bound on the stack in which BoringSSL leaves secrets.
inline constexpr size_t kClassicalStackSize = size_t{48} * 1024;

// Each completes a key whose ML-DSA half is there. `public_key` is the whole
// composite's, and `seed` and `private_key` are the classical half's.
absl::Status ParseClassicalHalf(const Composite& composite, ByteView public_key,
                                ExpandedKey& key);
absl::Status GenerateClassicalHalf(const Composite& composite, ByteView seed,
                                   ExpandedKey& key, uint8_t* secret);
absl::Status ImportClassicalHalf(const Composite& composite,
                                 ByteView private_key, ExpandedKey& key,
                                 uint8_t* secret);

// As SchemeKernels' sign and verify. The ML-DSA halves still share the lanes.
void SignComposites(const Composite& composite, const SchemeKernels& ml_dsa,
                    std::span<SignTask> tasks);
void VerifyComposites(const Composite& composite, const SchemeKernels& ml_dsa,
                      std::span<VerifyTask> tasks);

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_COMPOSITE_COMPOSITE_H_
