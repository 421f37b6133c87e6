// The operations of the 2017 Dilithium and Dilithium-G, which every back end
// shares.

#ifndef PQSIGN_CORE_EXPERIMENTAL_KERNELS_H_
#define PQSIGN_CORE_EXPERIMENTAL_KERNELS_H_

#include <array>

#include "core/internal/kernels.h"

namespace pqsign::internal {

// In the order of kDilithium2017Algorithms. A private key has no long form, so
// `import` is null. Only the body of a message is read: the caller refuses
// contexts and digests.
extern const std::array<SchemeKernels, 8> kDilithium2017Kernels;

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_EXPERIMENTAL_KERNELS_H_
