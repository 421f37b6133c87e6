// H over a concatenation of pieces, as a series of streams for one lane. Whole
// blocks are read where they lie, so a long message is never copied.

#ifndef PQSIGN_CORE_KERNELS_PIECE_HASH_H_
#define PQSIGN_CORE_KERNELS_PIECE_HASH_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/bytes.h"
#include "core/internal/kernels.h"
#include "core/kernels/sponge_lanes.h"

namespace pqsign::internal::PQSIGN_TARGET {

class PieceHash {
 public:
  // The first stream. The last one writes 64 bytes of the hash to `digest`.
  Stream Begin(const Pieces& pieces, uint8_t* digest) {
    pieces_ = pieces;
    digest_ = digest;
    next_ = 0;
    return NextStream();
  }

  // Call when `lane` finishes a stream. Returns whether the hash is done.
  template <class Lanes>
  bool Advance(Lanes& lanes, int lane) {
    if (next_ < pieces_.size()) {
      lanes.Continue(lane, NextStream());
      return false;
    }
    std::memcpy(digest_, block_, kMuSize);
    return true;
  }

 private:
  Stream NextStream() {
    size_t filled = 0;
    for (; next_ < pieces_.size(); ++next_) {
      ByteView& piece = pieces_[next_];
      if (piece.empty()) continue;
      if (filled == 0 && piece.size() >= kShake256Rate) {
        const Stream in_place = {.input = piece.data(),
                                 .input_blocks = piece.size() / kShake256Rate};
        piece = piece.last(piece.size() % kShake256Rate);
        return in_place;
      }
      const size_t taken = std::min(piece.size(), kShake256Rate - filled);
      std::memcpy(block_ + filled, piece.data(), taken);
      piece = piece.subspan(taken);
      filled += taken;
      if (filled == kShake256Rate) return {.input = block_, .input_blocks = 1};
    }
    Pad(block_, filled);
    return {block_, 1, block_, 1};
  }

  Pieces pieces_;
  size_t next_;
  uint8_t* digest_;
  uint8_t block_[kShake256Rate];
};

// The input of mu = H(tr || M', 64): FIPS 204, Algorithm 7, line 6.
template <class S>
Pieces MuInput(const ExpandedKey& key, const FramedMessage& m) {
  const ByteView tr = ByteView(key.tr).first(S::kTrSize);
  if (!S::kSeparatesDomains) return {tr, m.body};
  return {tr, m.header, m.context, m.hash_oid, m.body};
}

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_PIECE_HASH_H_
