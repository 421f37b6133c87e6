// The paper's H(rho, t1, w1, message), in two steps: a hash to a short seed,
// and Algorithm 1 on that seed. mu stands for rho, t1 and the message.

#ifndef PQSIGN_CORE_EXPERIMENTAL_CHALLENGE_H_
#define PQSIGN_CORE_EXPERIMENTAL_CHALLENGE_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/experimental/packing.h"
#include "core/experimental/parameters.h"
#include "core/experimental/ring.h"
#include "core/experimental/symmetric.h"
#include "core/internal/parameters.h"

namespace pqsign::internal::experimental {

template <class P>
Seed ChallengeSeed(const Digest& mu, const Vector<P::kK>& w1) {
  std::array<uint8_t, P::kK * PackedSize(P::kW1Bits)> packed;
  Pack<P::kW1Bits>(w1, packed.data());
  Seed seed;
  std::copy_n(Hash({mu, packed}).begin(), seed.size(), seed.begin());
  return seed;
}

// Algorithm 1.
inline Polynomial SampleInBall(const Seed& seed) {
  Sam sam(Use::kChallenge, seed);
  Polynomial c = {};
  for (int i = kN - kChallengeWeight; i < kN; ++i) {
    const int64_t j = sam.Below(i + 1);
    c[i] = c[j];
    c[j] = sam.Below(2) == 0 ? 1 : -1;
  }
  return c;
}

}  // namespace pqsign::internal::experimental

#endif  // PQSIGN_CORE_EXPERIMENTAL_CHALLENGE_H_
