// One pass through the loop of FIPS 204's Algorithm 7, by the standard's line
// numbers. The whole algorithm is laid out as follows.
//
//   1-5     s1, s2, NTT(t0) and A            private_key.h, once for each key
//   6, 7    mu and rho''                     SignEngine::DeriveMaskSeeds
//   8-10    for kappa = 0, l, 2l, ...        SignEngine::Open
//   11        y = ExpandMask(rho'', kappa)     ExpandMask
//   12-15     w = A y, w1 and c~               Commit
//   16        c = SampleInBall(c~)             SampleChallenge
//   17-30     z, r0, h and their checks        Respond
//   31, 32  until an attempt passes          SignEngine::Decide
//   33      sigEncode(c~, z, h)              Respond
//
// Each step that hashes returns a stream, which the engine runs in a lane
// beside those of other attempts before the next step.

#ifndef PQSIGN_CORE_KERNELS_ATTEMPT_H_
#define PQSIGN_CORE_KERNELS_ATTEMPT_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>

#include "core/internal/aes_stream.h"
#include "core/internal/declassify.h"
#include "core/internal/kernels.h"
#include "core/internal/parameters.h"
#include "core/kernels/challenge.h"
#include "core/kernels/commitment.h"
#include "core/kernels/hint.h"
#include "core/kernels/ntt.h"
#include "core/kernels/packing.h"
#include "core/kernels/poly.h"
#include "core/kernels/private_key.h"
#include "core/kernels/products.h"
#include "core/kernels/rounding.h"
#include "core/kernels/sampling.h"
#include "core/kernels/small_poly.h"
#include "core/kernels/sponge_lanes.h"
#include "core/sign_report.h"

namespace pqsign::internal::PQSIGN_TARGET {

template <class P, size_t kChallengeSize>
class Attempt {
 public:
  // Line 11: y = ExpandMask(rho'', kappa), one polynomial at a time. Attempt
  // number n, counting from 0, has kappa = n l.
  Stream ExpandMask(const uint8_t* mask_seed, int number, int column) {
    uint8_t* const bytes = packed_y_[column];
    WriteSeedBlock<kLongSeedSize, kShake256Rate>(
        mask_seed, number * P::kL + column, bytes);
    return {bytes, 1, bytes, kMaskBlocks};
  }

  // The same for Dilithium-AES, which needs no lanes.
  void ExpandMaskWithAes(const uint8_t* mask_seed, int number) {
    for (int column = 0; column < P::kL; ++column) {
      AesStream(mask_seed, static_cast<uint16_t>(number * P::kL + column), 0,
                packed_y_[column], PackedSize(P::kZBits));
    }
  }

  // Lines 12 to 15: w = A y, and c~ = H(mu || w1Encode(HighBits(w))).
  [[gnu::noinline]] Stream Commit(const SignerKey<P>& key, const uint8_t* mu) {
    NttPoly y_hat[P::kL];
    for (int column = 0; column < P::kL; ++column) {
      Poly y;
      for (int i = 0; i < kVectors; ++i) y.Set(i, Y(column, i));
      Ntt(y, y_hat[column]);
    }
    std::memcpy(commitment_.mu(), mu, kMuSize);
    for (int row = 0; row < P::kK; ++row) {
      MultiplyRow(key.a_hat[row], y_hat, w0_[row]);
      DecomposePoly<P>(w0_[row], w1_[row]);
      commitment_.SetRow(row, w1_[row]);
    }
    return commitment_.Hash();
  }

  // Line 16: c = SampleInBall(c~).
  Stream SampleChallenge() {
    // The challenge of a rejected attempt is the hash of a w1 that stays
    // hidden, and so is independent of the key: "CRYSTALS-Dilithium: Algorithm
    // Specifications and Supporting Documentation" (version 3.1), section 5.5.
    Declassify(commitment_.c_tilde(), kChallengeSize);
    return c_.template Begin<kChallengeSize>(commitment_.c_tilde());
  }

  Challenge<P::kTau>& challenge() { return c_; }

  // Lines 17 to 30, and 33: writes the signature, or says why there is none.
  //
  // Timing shows which check failed, and in which polynomial. For an honest
  // mask, each coefficient fails with a probability that does not depend on
  // the key (the same section 5.5). It never shows a coefficient.
  [[gnu::noinline]] std::optional<Rejection> Respond(const SignerKey<P>& key,
                                                     const Secret<P>& secret,
                                                     uint8_t* signature) {
    // Lines 19, 21 and 23, first because they reject most often. Within its
    // bound, LowBits(w - c s2) is w0 - c s2, and outside it neither passes.
    Poly(&r0)[P::kK] = w0_;
    for (int row = 0; row < P::kK; ++row) {
      const SparseProduct<P> cs2(c_, secret.s2(row));
      const auto value = [&](int i) { return w0_[row].Get(i) - cs2.Get(i); };
      if (Reaches(P::kGamma2 - P::kBeta, value, r0[row])) return Rejection::kR0;
    }

    // Lines 18, 20 and 23: z = y + c s1.
    Poly z[P::kL];
    for (int column = 0; column < P::kL; ++column) {
      const SparseProduct<P> cs1(c_, secret.s1(column));
      const auto value = [&](int i) { return Y(column, i) + cs1.Get(i); };
      if (Reaches(P::kGamma1 - P::kBeta, value, z[column])) {
        return Rejection::kZ;
      }
    }

    // Having passed both checks, z is independent of the key, and these two
    // are the parts of A z - c t.
    Declassify(z, sizeof(z));
    Declassify(r0, sizeof(r0));
    Declassify(w1_, sizeof(w1_));

    // Lines 17, 25 and 28. c t0 is far below q/2, so it comes out exact.
    Poly(&low)[P::kK] = r0;  // Becomes w0 - c s2 + c t0.
    NttPoly c_hat;
    c_.Transform(1, c_hat);
    for (int row = 0; row < P::kK; ++row) {
      Poly ct0;
      MultiplyPolys(c_hat, key.t0_hat[row], ct0);
      Norm norm;
      for (int i = 0; i < kVectors; ++i) {
        norm.Add(ct0.Get(i));
        low[row].Set(i, r0[row].Get(i) + ct0.Get(i));
      }
      if (norm.AtLeast(P::kGamma2)) return Rejection::kCt0;
    }

    // Lines 26 and 28: h marks where adding c t0 changes the high bits.
    HintWriter<P> hint;
    for (int row = 0; row < P::kK; ++row) {
      if (!hint.AddRow(low[row], w1_[row])) return Rejection::kHint;
    }

    // Line 33: sigEncode, Algorithm 26.
    static_assert(kPackingSlack<P::kZBits> <= P::kHintSize);
    std::memcpy(signature, commitment_.c_tilde(), kChallengeSize);
    uint8_t* next = signature + kChallengeSize;
    for (const Poly& poly : z) {
      for (int i = 0; i < kVectors; ++i) {
        Pack<P::kZBits>(P::kGamma1 - poly.Get(i), next, i);
      }
      next += PackedSize(P::kZBits);
    }
    std::memcpy(next, hint.bytes(), P::kHintSize);
    return std::nullopt;
  }

  // What a step holds on the stack, apart from small frames.
  static constexpr size_t kWorkspaceSize = (P::kL + 5) * sizeof(Poly);

 private:
  static constexpr size_t kMaskBlocks = PaddedBlocks(PackedSize(P::kZBits));

  // Vector i of a polynomial of y. It stays packed, which takes less cache.
  PQSIGN_INLINE I32 Y(int column, int i) const {
    return P::kGamma1 - Unpack<P::kZBits>(packed_y_[column], i);
  }

  // Fills `out` from value(0), value(1) and so on, and reveals only whether
  // its norm is `bound` or more.
  template <class Value>
  PQSIGN_INLINE static bool Reaches(int32_t bound, Value value, Poly& out) {
    Norm norm;
    for (int i = 0; i < kVectors; ++i) {
      const I32 v = value(i);
      norm.Add(v);
      out.Set(i, v);
    }
    return Declassified(norm.AtLeast(bound));
  }

  Poly w0_[P::kK];
  BytePoly w1_[P::kK];
  Commitment<P> commitment_;
  uint8_t packed_y_[P::kL][kMaskBlocks * kShake256Rate];
  static_assert(PackedSize(P::kZBits) + kPackingSlack<P::kZBits> <=
                sizeof(packed_y_[0]));
  Challenge<P::kTau> c_;
};

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_ATTEMPT_H_
