// Independent sponges that share one vector permutation, one in each lane.
// Lanes need not be in step: each takes new work as soon as it is free.

#ifndef PQSIGN_CORE_KERNELS_SPONGE_LANES_H_
#define PQSIGN_CORE_KERNELS_SPONGE_LANES_H_

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/internal/kernels.h"
#include "core/kernels/keccak.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET {

inline constexpr int kLanes = kLanesOf<U64>;

// Work for one lane: absorb whole blocks, then squeeze whole blocks. Either
// count may be zero. The output may overwrite the input.
struct Stream {
  const uint8_t* input = nullptr;
  size_t input_blocks = 0;
  uint8_t* output = nullptr;
  size_t output_blocks = 0;
  size_t rate = kShake256Rate;  // Or kShake128Rate.
};

// The blocks that `size` bytes take once padded.
constexpr size_t PaddedBlocks(size_t size, size_t rate = kShake256Rate) {
  return size / rate + 1;
}

// Pads the `size` bytes at `input`, in place, to PaddedBlocks(size, kRate).
template <size_t kRate = kShake256Rate>
PQSIGN_INLINE void Pad(uint8_t* input, size_t size) {
  const size_t end = PaddedBlocks(size, kRate) * kRate;
  std::memset(input + size, 0, end - size);
  input[size] = kShakeDomain;
  input[end - 1] |= 0x80;
}

template <int kRounds>
class SpongeLanes {
 public:
  // Keeps the lanes full until no work is left, or Stop is called.
  //   start(lane) may give work to an idle lane, and returns whether it did.
  //   finish(lane) hears that a lane's stream is done, and may give it more.
  template <class Start, class Finish>
  void Run(Start start, Finish finish) {
    while (!stopped_) {
      while (busy_ != kAll && start(std::countr_one(busy_))) {
      }
      if (busy_ == 0) return;
      LaneMask done = std::has_single_bit(busy_) ? RunAlone() : Step();
      busy_ &= ~done;
      for (; done != 0; done &= done - 1) finish(std::countr_zero(done));
    }
  }

  void Stop() { stopped_ = true; }

  // Starts a new sponge in `lane`.
  void Begin(int lane, const Stream& stream) {
    fresh_ |= LaneMask{1} << lane;
    Continue(lane, stream);
  }

  // Goes on with the sponge that has just finished in `lane`.
  void Continue(int lane, const Stream& stream) {
    streams_[lane] = stream;
    busy_ |= LaneMask{1} << lane;
  }

  // An idle lane's state does not last, so a sponge that has to wait for more
  // input is saved, and later restored into any lane.
  void Save(int lane, KeccakState& state) const {
    for (int i = 0; i < kKeccakWords; ++i) state[i] = state_[i][lane];
  }

  void Restore(int lane, const KeccakState& state) {
    for (int i = 0; i < kKeccakWords; ++i) state_[i][lane] = state[i];
  }

 private:
  static constexpr LaneMask kAll = (LaneMask{1} << kLanes) - 1;
  static constexpr int kShortWords = kShake256Rate / 8;
  static constexpr int kLongWords = kShake128Rate / 8;
  static constexpr uint8_t kNoInput[kShake128Rate] = {};

  // Each lane's block, in one permutation.
  template <class Byte>
  struct Blocks {
    Byte* of[kLanes];
    Byte* of_long[kLanes];  // The same, for lanes with the longer rate.
    bool any = false;
    bool any_long = false;

    // Gives `lane` the next block at `cursor` if `wanted`, or else `nothing`.
    PQSIGN_INLINE void Take(int lane, bool wanted, Byte*& cursor, size_t& left,
                            size_t rate, Byte* nothing) {
      const bool is_long = wanted & (rate == kShake128Rate);
      of[lane] = wanted ? cursor : nothing;
      of_long[lane] = is_long ? cursor : nothing;
      any |= wanted;
      any_long |= is_long;
      cursor += wanted * rate;
      left -= wanted;
    }
  };

  // One permutation of all lanes. Returns those whose streams are done.
  [[gnu::noinline]] LaneMask Step() {
    Blocks<const uint8_t> in;
    Blocks<uint8_t> out;
    LaneMask done = 0;
    for (int lane = 0; lane < kLanes; ++lane) {
      Stream& s = streams_[lane];
      in.Take(lane, s.input_blocks != 0, s.input, s.input_blocks, s.rate,
              kNoInput);
      out.Take(lane, (s.input_blocks == 0) & (s.output_blocks != 0), s.output,
               s.output_blocks, s.rate, discarded_);
      done |= LaneMask{(s.input_blocks | s.output_blocks) == 0} << lane;
    }
    if (fresh_ != 0) ClearFreshLanes();
    if (in.any) Absorb<0, kShortWords>(in.of);
    if (in.any_long) Absorb<kShortWords, kLongWords>(in.of_long);
    PermuteAll();
    if (out.any) Squeeze<0, kShortWords>(out.of);
    if (out.any_long) Squeeze<kShortWords, kLongWords>(out.of_long);
    return done & busy_;
  }

  // Runs the only busy lane to its end, with the single-state permutation.
  [[gnu::noinline]] LaneMask RunAlone() {
    const int lane = std::countr_zero(busy_);
    Stream& s = streams_[lane];
    KeccakState state = {};
    if (fresh_ == 0) Save(lane, state);
    fresh_ = 0;
    bool permuted = s.input_blocks != 0;
    AbsorbBlocks<kRounds>(state, s.rate, {s.input, s.input_blocks * s.rate});
    for (; s.output_blocks != 0; --s.output_blocks, s.output += s.rate) {
      if (!permuted) AbsorbBlocks<kRounds>(state, s.rate, {kNoInput, s.rate});
      std::memcpy(s.output, state.data(), s.rate);
      permuted = false;
    }
    s.input_blocks = 0;
    Restore(lane, state);
    return busy_;
  }

  [[gnu::noinline]] void PermuteAll() {
    U64 words[kKeccakWords];
    PQSIGN_UNROLL
    for (int i = 0; i < kKeccakWords; ++i) words[i] = state_[i];
    Permute<kRounds>(words);
    PQSIGN_UNROLL
    for (int i = 0; i < kKeccakWords; ++i) state_[i] = words[i];
  }

  PQSIGN_INLINE void ClearFreshLanes() {
    U64 bit;
    for (int lane = 0; lane < kLanes; ++lane) bit[lane] = uint64_t{1} << lane;
    const U64 keep = As<U64>((bit & fresh_) == 0);
    PQSIGN_UNROLL
    for (U64& word : state_) word &= keep;
    fresh_ = 0;
  }

  template <int kBlock = 1>
  PQSIGN_INLINE static void Transpose(U64 (&square)[kLanes]) {
    if constexpr (kBlock < kLanes) {
      PQSIGN_UNROLL
      for (int i = 0; i < kLanes; ++i) {
        if ((i & kBlock) == 0) {
          TransposeBlocks<kBlock>(square[i], square[i + kBlock]);
        }
      }
      Transpose<2 * kBlock>(square);
    }
  }

  // Words move between blocks and the state a square at a time. The last square
  // steps back, so as to end where the block does.
  template <int kBegin, int kEnd>
  PQSIGN_INLINE void Absorb(const uint8_t* const (&blocks)[kLanes]) {
    PQSIGN_UNROLL
    for (int word = kBegin; word < kEnd; word += kLanes) {
      const int first = std::min(word, kEnd - kLanes);
      U64 square[kLanes];
      PQSIGN_UNROLL
      for (int i = 0; i < kLanes; ++i) {
        square[i] = Load<U64>(blocks[i] + 8 * first);
      }
      Transpose(square);
      PQSIGN_UNROLL
      for (int i = 0; i < kLanes; ++i) {
        if (first + i >= word) state_[first + i] ^= square[i];
      }
    }
  }

  template <int kBegin, int kEnd>
  PQSIGN_INLINE void Squeeze(uint8_t* const (&blocks)[kLanes]) const {
    PQSIGN_UNROLL
    for (int word = kBegin; word < kEnd; word += kLanes) {
      if (word + 1 == kEnd) {  // One word is not worth a square.
        PQSIGN_UNROLL
        for (int i = 0; i < kLanes; ++i) {
          Store(uint64_t{state_[word][i]}, blocks[i] + 8 * word);
        }
        break;
      }
      const int first = std::min(word, kEnd - kLanes);
      U64 square[kLanes];
      PQSIGN_UNROLL
      for (int i = 0; i < kLanes; ++i) square[i] = state_[first + i];
      Transpose(square);
      PQSIGN_UNROLL
      for (int i = 0; i < kLanes; ++i) Store(square[i], blocks[i] + 8 * first);
    }
  }

  U64 state_[kKeccakWords] = {};
  Stream streams_[kLanes];
  uint8_t discarded_[kShake128Rate];
  LaneMask busy_ = 0;
  LaneMask fresh_ = 0;  // Busy lanes whose state is yet to be cleared.
  bool stopped_ = false;
};

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_SPONGE_LANES_H_
