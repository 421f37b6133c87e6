// Dilithium-G: section B.1. Line numbers are the paper's.

#ifndef PQSIGN_CORE_EXPERIMENTAL_DILITHIUM_G_H_
#define PQSIGN_CORE_EXPERIMENTAL_DILITHIUM_G_H_

#include <cstddef>
#include <optional>

#include "core/bytes.h"
#include "core/experimental/challenge.h"
#include "core/experimental/gaussian.h"
#include "core/experimental/gaussian_signature.h"
#include "core/experimental/keys.h"
#include "core/experimental/outcome.h"
#include "core/experimental/ring.h"
#include "core/experimental/rounding.h"
#include "core/experimental/symmetric.h"
#include "core/sign_report.h"

namespace pqsign::internal::experimental {

template <class P>
struct DilithiumG {
  using R = Rounding<P::kAlpha>;

  // Algorithm 14, from line 4.
  static Outcome Attempt(const Signer<P>& key, const Digest& mu, Sam& sam,
                         MutableByteView out) {
    // Lines 4 to 7.
    const auto draw = [&sam] { return SampleGaussian(sam, P::kSigma); };
    const auto y1 = Vector<P::kL>::Generate(draw);
    const auto y2 = Vector<P::kK>::Generate(draw);
    const auto w = key.a * y1 + y2;
    const auto w1 = Map(R::HighBits, w);
    const Seed c_seed = ChallengeSeed<P>(mu, w1);
    const Polynomial c = SampleInBall(c_seed);

    // Lines 8 to 10.
    const auto cs1 = c * key.s1;
    const auto cs2 = c * key.s2;
    const auto z1 = y1 + cs1;
    auto z2 = y2 + cs2;
    if (!KeepResponse(sam, InnerProduct(z1, cs1) + InnerProduct(z2, cs2),
                      SquaredNorm(cs1) + SquaredNorm(cs2), P::kSigma)) {
      return Rejection::kZ;
    }

    // Lines 11 and 12.
    z2 = z2 - c * key.t0 - Map(R::LowBits, w);
    if (!IsShort(z1, z2)) return Rejection::kCt0;

    // Lines 13 and 14, with the limit on length that section B.5 allows.
    const auto h = Map(R::MakeGHint, z2, P::kAlpha * w1 - z2);
    const std::optional<size_t> size =
        GaussianSignature<P>{z1, h, c_seed}.Encode(out);
    if (!size) return Rejection::kHint;
    return *size;
  }

  // Algorithm 15. Decoding checks the norm of h.
  static bool Verify(const PublicKey<P>& key, const Digest& mu, ByteView in) {
    const auto signature = GaussianSignature<P>::Decode(in);
    if (!signature) return false;
    const auto& [z1, h, c_seed] = *signature;
    const auto r = key.a * z1 - SampleInBall(c_seed) * key.scaled_t1;
    const auto w1 = Map(R::UseGHint, h, r);
    return c_seed == ChallengeSeed<P>(mu, w1) &&
           IsShort(z1, r - P::kAlpha * w1);
  }

 private:
  static bool IsShort(const Vector<P::kL>& z1, const Vector<P::kK>& z2) {
    return SquaredNorm(z1) + SquaredNorm(z2) < P::kBSquared;
  }
};

}  // namespace pqsign::internal::experimental

#endif  // PQSIGN_CORE_EXPERIMENTAL_DILITHIUM_G_H_
