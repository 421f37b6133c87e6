// Verifying one signature: FIPS 204, Algorithm 8. Line numbers are the
// standard's. All is public here.
//
// As with a signing attempt, each step that hashes returns a stream.

#ifndef PQSIGN_CORE_KERNELS_VERIFICATION_H_
#define PQSIGN_CORE_KERNELS_VERIFICATION_H_

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/bytes.h"
#include "core/internal/parameters.h"
#include "core/kernels/challenge.h"
#include "core/kernels/commitment.h"
#include "core/kernels/hint.h"
#include "core/kernels/ntt.h"
#include "core/kernels/packing.h"
#include "core/kernels/poly.h"
#include "core/kernels/products.h"
#include "core/kernels/public_key.h"
#include "core/kernels/rounding.h"
#include "core/kernels/sponge_lanes.h"

namespace pqsign::internal::PQSIGN_TARGET {

template <class P, size_t kChallengeSize>
class Verification {
 public:
  // Lines 2 and 3. Returns whether the signature is well formed.
  bool Decode(ByteView signature) {
    if (signature.size() != kSignatureSize) return false;
    c_tilde_ = signature.data();
    // It is seldom in the cache, and there is hashing to do in the meantime.
    for (size_t i = 0; i < kSignatureSize; i += 64) {
      __builtin_prefetch(c_tilde_ + i, /*write=*/0, /*locality=*/2);
    }
    return IsCanonicalHint<P>(hint());
  }

  // Line 7: where mu goes.
  uint8_t* mu() { return commitment_.mu(); }

  // Line 8: c = SampleInBall(c~).
  Stream SampleChallenge() {
    return c_.template Begin<kChallengeSize>(c_tilde_);
  }

  Challenge<P::kTau>& challenge() { return c_; }

  // Lines 9 and 10: w1' = UseHint(h, A z - c t1 2^d). Returns false if z fails
  // the bound of line 13.
  [[gnu::noinline]] bool Recommit(const PublicKey<P>& key) {
    static_assert(kPackingSlack<P::kZBits> <= P::kHintSize);
    Poly poly;
    NttPoly z_hat[P::kL];
    Norm z_norm;
    for (int column = 0; column < P::kL; ++column) {
      const uint8_t* const packed = packed_z(column);
      for (int i = 0; i < kVectors; ++i) {
        const I32 z = P::kGamma1 - Unpack<P::kZBits>(packed, i);
        z_norm.Add(z);
        poly.Set(i, z);
      }
      Ntt(poly, z_hat[column]);
    }
    if (z_norm.AtLeast(P::kGamma1 - P::kBeta)) return false;

    NttPoly minus_c_hat;
    c_.Transform(-1, minus_c_hat);
    BytePoly w1[P::kK];
    for (int row = 0; row < P::kK; ++row) {
      MultiplyRowAndAdd(key.a_hat[row], z_hat, minus_c_hat, key.t1_hat[row],
                        poly);
      DecomposePoly<P>(poly, w1[row]);
      for (const uint8_t i : HintRow<P>(hint(), row)) {
        uint8_t& high = w1[row].coefficients[i];
        high = UseHint<P>(high, poly.coefficients[i]);
      }
    }
    for (int row = 0; row < P::kK; ++row) commitment_.SetRow(row, w1[row]);
    return true;
  }

  // Line 12: c~' = H(mu || w1Encode(w1')).
  Stream Hash() { return commitment_.Hash(); }

  // Line 13.
  bool Matches() const {
    return std::memcmp(commitment_.c_tilde(), c_tilde_, kChallengeSize) == 0;
  }

 private:
  // The signature is c~ || z || h.
  static constexpr size_t kSignatureSize = kChallengeSize + P::kResponseSize;
  const uint8_t* packed_z(int column) const {
    return c_tilde_ + kChallengeSize + column * PackedSize(P::kZBits);
  }
  const uint8_t* hint() const { return packed_z(P::kL); }

  Commitment<P> commitment_;
  Challenge<P::kTau> c_;
  const uint8_t* c_tilde_;
};

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_VERIFICATION_H_
