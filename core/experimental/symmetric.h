// The symmetric primitives: SHAKE256 to hash, and SHAKE128 as the paper's Sam.

#ifndef PQSIGN_CORE_EXPERIMENTAL_SYMMETRIC_H_
#define PQSIGN_CORE_EXPERIMENTAL_SYMMETRIC_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/bytes.h"
#include "core/internal/kernels.h"
#include "core/internal/parameters.h"
#include "core/kernels/keccak.h"
#include "core/kernels/piece_hash.h"
#include "core/kernels/sponge_lanes.h"

namespace pqsign::internal::experimental {

using Seed = std::array<uint8_t, kSeedSize>;
using Digest = std::array<uint8_t, kMuSize>;

inline Digest Hash(const Pieces& pieces) {
  Digest digest;
  portable::SpongeLanes<portable::kKeccakRounds> lanes;
  portable::PieceHash hash;
  bool started = false;
  lanes.Run(
      [&](int lane) {
        if (std::exchange(started, true)) return false;
        lanes.Begin(lane, hash.Begin(pieces, digest.data()));
        return true;
      },
      [&](int lane) { hash.Advance(lanes, lane); });
  return digest;
}

// What a stream is for. No two uses share one.
enum class Use : uint8_t { kKeySeeds, kMatrix, kSecret, kMask, kChallenge };

// The stream SHAKE128(use || nonce || seed), with a little-endian nonce.
class Sam {
 public:
  template <size_t kSize>
  Sam(Use use, const std::array<uint8_t, kSize>& seed, uint32_t nonce = 0) {
    constexpr size_t kHeaderSize = sizeof(use) + sizeof(nonce);
    static_assert(kHeaderSize + kSize < kShake128Rate);
    Block block = {static_cast<uint8_t>(use)};
    portable::Store(nonce, &block[sizeof(use)]);
    std::ranges::copy(seed, &block[kHeaderSize]);
    portable::Pad<kShake128Rate>(block.data(), kHeaderSize + kSize);
    Absorb(block);
  }

  uint8_t Byte() {
    if (next_ == kShake128Rate) Absorb({});
    return reinterpret_cast<const uint8_t*>(state_.data())[next_++];
  }

  Seed NextSeed() {
    Seed seed;
    for (uint8_t& byte : seed) byte = Byte();
    return seed;
  }

  // Uniform in [0, bound). A try reads the fewest bytes that hold bound - 1,
  // as a little-endian number, and drops the spare high bits.
  int64_t Below(int64_t bound) {
    const int bits = std::bit_width(static_cast<uint64_t>(bound - 1));
    for (;;) {
      uint64_t raw = 0;
      for (int bit = 0; bit < bits; bit += 8) raw |= uint64_t{Byte()} << bit;
      const auto x = static_cast<int64_t>(raw & ((uint64_t{1} << bits) - 1));
      if (x < bound) return x;
    }
  }

  // Uniform in [-bound, bound].
  int32_t Within(int32_t bound) {
    return static_cast<int32_t>(Below(2 * bound + 1)) - bound;
  }

 private:
  using Block = std::array<uint8_t, kShake128Rate>;

  void Absorb(const Block& block) {
    portable::AbsorbBlocks<portable::kKeccakRounds>(state_, block.size(),
                                                    block);
    next_ = 0;
  }

  KeccakState state_ = {};
  size_t next_ = 0;
};

}  // namespace pqsign::internal::experimental

#endif  // PQSIGN_CORE_EXPERIMENTAL_SYMMETRIC_H_
