// The commitment hash, which signer and verifier both compute:
// c~ = H(mu || w1Encode(w1)), FIPS 204, Algorithm 7, line 15.

#ifndef PQSIGN_CORE_KERNELS_COMMITMENT_H_
#define PQSIGN_CORE_KERNELS_COMMITMENT_H_

#include <cstddef>
#include <cstdint>

#include "core/internal/kernels.h"
#include "core/internal/parameters.h"
#include "core/kernels/packing.h"
#include "core/kernels/poly.h"
#include "core/kernels/sponge_lanes.h"

namespace pqsign::internal::PQSIGN_TARGET {

template <class P>
class Commitment {
 public:
  // Where mu goes.
  uint8_t* mu() { return bytes_; }

  // Algorithm 28. Call it for each row in turn.
  void SetRow(int row, const BytePoly& w1) {
    PackBytes<P::kW1Bits>(w1, &bytes_[kMuSize + row * kRowSize]);
  }

  // Once the stream is done, c_tilde() is the hash.
  Stream Hash() {
    Pad(bytes_, kSize);
    return {bytes_, kBlocks, bytes_, 1};
  }

  const uint8_t* c_tilde() const { return bytes_; }

 private:
  static constexpr size_t kRowSize = PackedSize(P::kW1Bits);
  static constexpr size_t kSize = kMuSize + P::kK * kRowSize;
  static constexpr size_t kBlocks = PaddedBlocks(kSize);

  alignas(64) uint8_t bytes_[kBlocks * kShake256Rate];
  static_assert(kSize + kPackingSlack<4 * P::kW1Bits> <= sizeof(bytes_));
};

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_COMMITMENT_H_
