// The 2017 Dilithium: section 4.1. Line numbers are the paper's.

#ifndef PQSIGN_CORE_EXPERIMENTAL_DILITHIUM_H_
#define PQSIGN_CORE_EXPERIMENTAL_DILITHIUM_H_

#include <numeric>

#include "core/bytes.h"
#include "core/experimental/challenge.h"
#include "core/experimental/keys.h"
#include "core/experimental/outcome.h"
#include "core/experimental/ring.h"
#include "core/experimental/rounding.h"
#include "core/experimental/symmetric.h"
#include "core/experimental/uniform_signature.h"
#include "core/sign_report.h"

namespace pqsign::internal::experimental {

template <class P>
struct Dilithium {
  using R = Rounding<P::kAlpha>;
  static_assert(P::kAlpha == 2 * P::kGamma2);

  // Algorithm 9, from line 5.
  static Outcome Attempt(const Signer<P>& key, const Digest& mu, Sam& sam,
                         MutableByteView out) {
    // Lines 5 to 9.
    const auto y =
        Vector<P::kL>::Generate([&sam] { return sam.Within(P::kGamma1 - 1); });
    const auto w = key.a * y;
    const auto w1 = Map(R::HighBits, w);
    const Polynomial c = SampleInBall(ChallengeSeed<P>(mu, w1));
    const auto z = y + c * key.s1;

    // Lines 10 and 11. Unlike ML-DSA's, this beta is below the largest c s2, so
    // the bound on r0 does not imply that r1 is w1.
    const auto r = w - c * key.s2;
    if (InfinityNorm(Map(R::LowBits, r)) >= P::kGamma2 - P::kBeta ||
        Map(R::HighBits, r) != w1) {
      return Rejection::kR0;
    }
    if (InfinityNorm(z) >= P::kGamma1 - P::kBeta) return Rejection::kZ;

    // Lines 12 to 14.
    const auto ct0 = c * key.t0;
    const auto h = Map(R::MakeHint, -1 * ct0, r + ct0);
    if (InfinityNorm(ct0) >= P::kGamma2) return Rejection::kCt0;
    if (std::reduce(h.begin(), h.end()) > P::kOmega) return Rejection::kHint;
    return UniformSignature<P>{z, h, c}.Encode(out);
  }

  // Algorithm 10. Decoding checks the weight of h.
  static bool Verify(const PublicKey<P>& key, const Digest& mu, ByteView in) {
    const auto signature = UniformSignature<P>::Decode(in);
    if (!signature) return false;
    const auto& [z, h, c] = *signature;
    const auto w1 = Map(R::UseHint, h, key.a * z - c * key.scaled_t1);
    return c == SampleInBall(ChallengeSeed<P>(mu, w1)) &&
           InfinityNorm(z) < P::kGamma1 - P::kBeta;
  }
};

}  // namespace pqsign::internal::experimental

#endif  // PQSIGN_CORE_EXPERIMENTAL_DILITHIUM_H_
