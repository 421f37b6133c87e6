// A hash of a buffer that is still being written, such as a public key. It
// holds a lane only while there are whole blocks to read.

#ifndef PQSIGN_CORE_KERNELS_GROWING_HASH_H_
#define PQSIGN_CORE_KERNELS_GROWING_HASH_H_

#include <cstddef>
#include <cstdint>

#include "core/internal/kernels.h"
#include "core/kernels/sponge_lanes.h"

namespace pqsign::internal::PQSIGN_TARGET {

class GrowingHash {
 public:
  explicit GrowingHash(uint8_t* input) : input_(input) {}

  // Lets the hash read the first `size` bytes.
  void Extend(size_t size) { ready_blocks_ = size / kShake256Rate; }

  // Says that the input has `size` bytes in all, and pads it in place.
  template <uint8_t kDomain = kShakeDomain>
  PQSIGN_INLINE void End(size_t size) {
    Pad<kShake256Rate, kDomain>(input_, size);
    ready_blocks_ = PaddedBlocks(size);
  }

  // For SpongeLanes::Run.
  template <class Lanes>
  bool Start(Lanes& lanes, int lane) {
    if (lane_ != kNoLane || hashed_blocks_ == ready_blocks_) return false;
    lanes.Restore(lane, state_);
    lanes.Continue(lane, {.input = input_ + hashed_blocks_ * kShake256Rate,
                          .input_blocks = ready_blocks_ - hashed_blocks_});
    hashed_blocks_ = ready_blocks_;
    lane_ = lane;
    return true;
  }

  // Returns whether `lane` was the hash's.
  template <class Lanes>
  bool Finish(Lanes& lanes, int lane) {
    if (lane != lane_) return false;
    lanes.Save(lane, state_);
    lane_ = kNoLane;
    return true;
  }

  // The first block of output, once the input has ended and the lanes have run.
  const void* digest() const { return state_.data(); }

 private:
  static constexpr int kNoLane = -1;

  KeccakState state_ = {};
  uint8_t* input_;
  int lane_ = kNoLane;
  size_t ready_blocks_ = 0;
  size_t hashed_blocks_ = 0;
};

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_GROWING_HASH_H_
