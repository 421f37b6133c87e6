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
template <size_t kRate = kShake256Rate, uint8_t kDomain = kShakeDomain>
PQSIGN_INLINE void Pad(uint8_t* input, size_t size) {
  const size_t end = PaddedBlocks(size, kRate) * kRate;
  std::memset(input + size, 0, end - size);
  input[size] = kDomain;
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
  PQSIGN_INLINE void Begin(int lane, const Stream& stream) {
    fresh_ |= LaneMask{1} << lane;
    Continue(lane, stream);
  }

  // Goes on with the sponge that has just finished in `lane`.
  PQSIGN_INLINE void Continue(int lane, const Stream& stream) {
    const I64 chosen = LaneBits() == uint64_t{1} << lane;
    const auto set = [chosen](U64& lanes, uint64_t value) {
      lanes = chosen ? value : lanes;
    };
    set(in_.address, Address(stream.input));
    set(in_.blocks, stream.input_blocks);
    set(out_.address, Address(stream.output));
    set(out_.blocks, stream.output_blocks);
    set(rates_, stream.rate);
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

  // One side of every lane's stream. Keeping these in vectors makes the
  // bookkeeping of a step a handful of instructions, with no branch.
  struct Cursors {
    U64 address = {};
    U64 blocks = {};

    // The addresses of the next blocks of the lanes in `wanted`.
    PQSIGN_INLINE U64 Take(I64 wanted, U64 rates) {
      const U64 taken = address;
      address += rates & As<U64>(wanted);
      blocks += As<U64>(wanted);  // True is -1.
      return taken;
    }
  };

  PQSIGN_INLINE static U64 LaneBits() {
    U64 bits;
    PQSIGN_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) bits[lane] = uint64_t{1} << lane;
    return bits;
  }

  PQSIGN_INLINE static uint64_t Address(const uint8_t* bytes) {
    return reinterpret_cast<uintptr_t>(bytes);
  }

  PQSIGN_INLINE static uint8_t* At(uint64_t address) {
    return reinterpret_cast<uint8_t*>(address);  // NOLINT(*-no-int-to-ptr)
  }

  // One permutation of all lanes. Returns those whose streams are done. A lane
  // with nothing to absorb reads zeros, and one with nothing to squeeze writes
  // to a bin.
  [[gnu::noinline]] LaneMask Step() {
    const I64 absorbing = in_.blocks != 0;
    const U64 in = in_.Take(absorbing, rates_);
    const I64 squeezing = (in_.blocks == 0) & (out_.blocks != 0);
    const U64 out = out_.Take(squeezing, rates_);
    const I64 is_long = rates_ == kShake128Rate;
    const LaneMask done = ToMask((in_.blocks | out_.blocks) == 0) & busy_;
    const U64 zeros = U64{} + Address(kNoInput);
    const U64 bin = U64{} + Address(discarded_);

    const U64 keep = As<U64>((LaneBits() & fresh_) == 0);
    fresh_ = 0;
    U64 words[kKeccakWords];
    PQSIGN_UNROLL
    for (int i = 0; i < kKeccakWords; ++i) words[i] = state_[i] & keep;
    if (ToMask(absorbing) != 0) {
      Absorb<0, kShortWords>(words, absorbing ? in : zeros);
      if (const I64 some = absorbing & is_long; ToMask(some) != 0) {
        Absorb<kShortWords, kLongWords>(words, some ? in : zeros);
      }
    }
    Permute<kRounds>(words);
    PQSIGN_UNROLL
    for (int i = 0; i < kKeccakWords; ++i) state_[i] = words[i];
    if (ToMask(squeezing) != 0) {
      Squeeze<0, kShortWords>(squeezing ? out : bin);
      if (const I64 some = squeezing & is_long; ToMask(some) != 0) {
        Squeeze<kShortWords, kLongWords>(some ? out : bin);
      }
    }
    return done;
  }

  // Runs the only busy lane to its end, with the single-state permutation.
  [[gnu::noinline]] LaneMask RunAlone() {
    const int lane = std::countr_zero(busy_);
    const size_t rate = rates_[lane];
    KeccakState state = {};
    if (fresh_ == 0) Save(lane, state);
    AbsorbBlocks<kRounds>(state, rate,
                          {At(in_.address[lane]), in_.blocks[lane] * rate});
    for (size_t i = 0; i < out_.blocks[lane]; ++i) {
      if (i != 0 || in_.blocks[lane] == 0) {
        AbsorbBlocks<kRounds>(state, rate, {kNoInput, rate});
      }
      std::memcpy(At(out_.address[lane]) + i * rate, state.data(), rate);
    }
    Restore(lane, state);
    in_.blocks = out_.blocks = U64{};
    fresh_ = 0;
    return busy_;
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
  PQSIGN_INLINE static void Absorb(U64 (&words)[kKeccakWords], U64 blocks) {
    PQSIGN_UNROLL
    for (int word = kBegin; word < kEnd; word += kLanes) {
      const int first = std::min(word, kEnd - kLanes);
      U64 square[kLanes];
      PQSIGN_UNROLL
      for (int i = 0; i < kLanes; ++i) {
        square[i] = Load<U64>(At(blocks[i]) + 8 * first);
      }
      Transpose(square);
      PQSIGN_UNROLL
      for (int i = 0; i < kLanes; ++i) {
        if (first + i >= word) words[first + i] ^= square[i];
      }
    }
  }

  template <int kBegin, int kEnd>
  PQSIGN_INLINE void Squeeze(U64 blocks) const {
    PQSIGN_UNROLL
    for (int word = kBegin; word < kEnd; word += kLanes) {
      if (word + 1 == kEnd) {  // One word is not worth a square.
        PQSIGN_UNROLL
        for (int i = 0; i < kLanes; ++i) {
          Store(uint64_t{state_[word][i]}, At(blocks[i]) + 8 * word);
        }
        break;
      }
      const int first = std::min(word, kEnd - kLanes);
      U64 square[kLanes];
      PQSIGN_UNROLL
      for (int i = 0; i < kLanes; ++i) square[i] = state_[first + i];
      Transpose(square);
      PQSIGN_UNROLL
      for (int i = 0; i < kLanes; ++i)
        Store(square[i], At(blocks[i]) + 8 * first);
    }
  }

  U64 state_[kKeccakWords] = {};
  Cursors in_;
  Cursors out_;
  U64 rates_ = {};
  uint8_t discarded_[kShake128Rate];
  LaneMask busy_ = 0;
  LaneMask fresh_ = 0;  // Busy lanes whose state is yet to be cleared.
  bool stopped_ = false;
};

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_SPONGE_LANES_H_
