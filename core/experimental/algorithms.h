// The rows of the algorithm table for the 2017 Dilithium and Dilithium-G.

#ifndef PQSIGN_CORE_EXPERIMENTAL_ALGORITHMS_H_
#define PQSIGN_CORE_EXPERIMENTAL_ALGORITHMS_H_

#include <array>

#include "core/algorithm_row.h"
#include "core/experimental/parameters.h"
#include "core/internal/parameters.h"

namespace pqsign::internal {

inline constexpr std::array<Algorithm, 8> kDilithium2017Algorithms =
    experimental::ParameterSets::Map([]<class P>(P /*set*/) {
      return Algorithm{.name = P::kName,
                       .status = Algorithm::Status::kExperimental,
                       .seed_size = kSeedSize,
                       .public_key_size = P::kPublicKeySize,
                       .signature_size = P::kSignatureSize,
                       .signature_size_varies = P::kGaussian,
                       .takes_mu = true,
                       .can_be_deterministic = true,
                       // Both are written as in the paper, branches and all.
                       .constant_time = false,
                       .mean_attempts = P::kMeanAttempts,
                       .family = Algorithm::Family::kDilithium2017};
    });

}  // namespace pqsign::internal

#endif  // PQSIGN_CORE_EXPERIMENTAL_ALGORITHMS_H_
