// Keccak-p[1600] (FIPS 202, section 3), written once for any word: an integer
// holds one state, and a vector holds one state in each lane.

#ifndef PQSIGN_CORE_KERNELS_KECCAK_H_
#define PQSIGN_CORE_KERNELS_KECCAK_H_

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "core/bytes.h"
#include "core/internal/kernels.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET {

inline constexpr int kKeccakWords = 25;
inline constexpr int kKeccakRounds = 24;

// FIPS 202, Algorithms 5 and 6.
inline constexpr auto kRoundConstants = [] {
  std::array<uint64_t, kKeccakRounds> constants = {};
  unsigned lfsr = 1;
  for (uint64_t& constant : constants) {
    for (int j = 0; j < 7; ++j) {
      constant |= uint64_t{lfsr & 1} << ((1 << j) - 1);
      lfsr = (lfsr << 1) ^ ((lfsr >> 7) * 0x171);
    }
  }
  return constants;
}();

// FIPS 202, Algorithm 2. Word (x, y) has the index x + 5y.
inline constexpr auto kRhoOffsets = [] {
  std::array<int, kKeccakWords> offsets = {};
  for (int t = 0, x = 1, y = 0; t < 24; ++t) {
    offsets[x + 5 * y] = (t + 1) * (t + 2) / 2 % 64;
    const int next_y = (2 * x + 3 * y) % 5;
    x = y;
    y = next_y;
  }
  return offsets;
}();

template <int kBytes>
constexpr int RotatedByte(int i) {
  return (i & ~7) | ((i - kBytes) & 7);
}

template <class Word>
PQSIGN_INLINE Word RotateLeft(Word word, int bits) {
  if constexpr (kHasByteShuffle && !kHasRotate && sizeof(Word) == sizeof(U8)) {
    const U8 bytes = As<U8>(word);
    if (bits == 8) return As<Word>(Shuffle<RotatedByte<1>>(bytes, bytes));
    if (bits == 56) return As<Word>(Shuffle<RotatedByte<7>>(bytes, bytes));
  }
  return bits == 0 ? word : (word << bits) | (word >> (64 - bits));
}

// Where chi's NOTs cost an instruction each, most of them cancel if the rounds
// keep six words complemented ("Keccak implementation overview", section 2.2).
// Bit i stands for word i.
template <class Word>
inline constexpr uint32_t kComplemented =
    std::is_integral_v<Word> && !kHasAndNot
        ? 1U << 1 | 1U << 2 | 1U << 8 | 1U << 12 | 1U << 17 | 1U << 20
        : 0;

template <class Word>
constexpr bool IsComplemented(int i) {
  return (kComplemented<Word> >> i & 1) != 0;
}

// Theta adds the two neighbouring columns to a word.
template <class Word>
constexpr bool IsComplementedByTheta(int i) {
  constexpr uint32_t kColumn = 0x108421;
  const uint32_t sum =
      1U << i | kColumn << (i + 4) % 5 | kColumn << (i + 1) % 5;
  return std::popcount(kComplemented<Word> & sum) % 2 != 0;
}

template <class Word>
PQSIGN_INLINE Word NotIf(bool complement, Word word) {
  return complement ? ~word : word;
}

template <class Word>
PQSIGN_INLINE void Complement(Word (&state)[kKeccakWords]) {
  PQSIGN_UNROLL
  for (int i = 0; i < kKeccakWords; ++i) {
    state[i] = NotIf(IsComplemented<Word>(i), state[i]);
  }
}

// `parity` holds the XOR of each column, of `in` before and of `out` after.
// Summing it as the words are made spares a pass over the state.
template <class Word>
PQSIGN_INLINE void KeccakRound(const Word* in, Word* out, Word (&parity)[5],
                               uint64_t constant) {
  Word theta[5];
  PQSIGN_UNROLL
  for (int x = 0; x < 5; ++x) {
    theta[x] = parity[(x + 4) % 5] ^ RotateLeft(parity[(x + 1) % 5], 1);
  }
  PQSIGN_UNROLL
  for (int y = 0; y < 5; ++y) {
    Word row[5];
    bool complemented[5];
    PQSIGN_UNROLL
    for (int x = 0; x < 5; ++x) {  // Theta, rho and pi.
      const int from = (x + 3 * y) % 5 + 5 * x;
      row[x] = RotateLeft(in[from] ^ theta[from % 5], kRhoOffsets[from]);
      complemented[x] = IsComplementedByTheta<Word>(from);
    }
    PQSIGN_UNROLL
    for (int x = 0; x < 5; ++x) {  // Chi and iota.
      const Word b = NotIf(complemented[(x + 1) % 5], row[(x + 1) % 5]);
      const Word c = NotIf(complemented[(x + 2) % 5], row[(x + 2) % 5]);
      const bool as_kept = complemented[x] == IsComplemented<Word>(x + 5 * y);
      Word word = row[x] ^ (as_kept ? ~b & c : b | ~c);
      if (x == 0 && y == 0) word ^= constant;
      out[x + 5 * y] = word;
      parity[x] = y == 0 ? word : parity[x] ^ word;
    }
  }
}

// The last kRounds rounds.
template <int kRounds, class Word>
PQSIGN_INLINE void Permute(Word (&state)[kKeccakWords]) {
  static_assert(kRounds % 2 == 0);
  Complement(state);
  Word parity[5] = {};
  PQSIGN_UNROLL
  for (int i = 0; i < kKeccakWords; ++i) parity[i % 5] ^= state[i];
  for (int i = kKeccakRounds - kRounds; i < kKeccakRounds; i += 2) {
    Word next[kKeccakWords];
    KeccakRound(state, next, parity, kRoundConstants[i]);
    KeccakRound(next, state, parity, kRoundConstants[i + 1]);
  }
  Complement(state);
}

// XORs each whole block of `input` into one state, and permutes it. Returns
// the bytes that are left over.
template <int kRounds>
[[gnu::noinline]] ByteView AbsorbBlocks(KeccakState& state, size_t rate,
                                        ByteView input) {
  SoloWord words[kKeccakWords];
  PQSIGN_UNROLL
  for (int i = 0; i < kKeccakWords; ++i) words[i] = SoloWord{state[i]};
  for (; input.size() >= rate; input = input.subspan(rate)) {
    PQSIGN_UNROLL
    for (size_t i = 0; i < kShake128Rate / 8; ++i) {
      if (8 * i < rate) words[i] ^= SoloWord{Load<uint64_t>(&input[8 * i])};
    }
    Permute<kRounds>(words);
  }
  PQSIGN_UNROLL
  for (int i = 0; i < kKeccakWords; ++i) {
    const SoloWord word = words[i];
    state[i] = Load<uint64_t>(&word);
  }
  return input;
}

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_KECCAK_H_
