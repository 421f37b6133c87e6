// Little-endian fields of a fixed width: FIPS 204, Algorithms 16 to 19.
//
// Both directions move whole vectors, so they touch up to kPackingSlack bytes
// past the last field. Unpacking ignores those bytes, and packing zeroes them.

#ifndef PQSIGN_CORE_KERNELS_PACKING_H_
#define PQSIGN_CORE_KERNELS_PACKING_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/kernels/poly.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET {

// How far past the last field of kBits bits a vector may reach.
template <int kBits>
inline constexpr size_t kPackingSlack = kVectorSize - kWidth * kBits / 8;

namespace packing {

// Byte shuffles stay within 128-bit blocks, so unpacking first brings each
// block the 32-bit words that hold its four fields.
template <int kBits>
constexpr int SourceWord(int i) {
  return std::min(i / 4 * 4 * kBits / 32 + i % 4, kWidth - 1);
}

template <int kBits>
constexpr int SourceByte(int i) {
  const int block = i / 16;
  const int wanted = i / 4 * kBits / 8 + i % 4;
  return 16 * block + std::min(wanted - 4 * SourceWord<kBits>(4 * block), 15);
}

constexpr int LowThenHigh(int i) { return i % 2 == 0 ? i : kLanesOf<U64> + i; }
constexpr int HighThenZero(int i) {
  return i % 2 == 0 ? i + 1 : kLanesOf<U64> + i;
}

}  // namespace packing

// Vector i of the fields at `in`.
template <int kBits>
PQSIGN_INLINE I32 Unpack(const uint8_t* in, int i) {
  static_assert(kBits <= 24);
  U32 fields;
  if constexpr (kHasByteShuffle) {
    const U32 raw = Load<U32>(in + i * (kWidth * kBits / 8));
    const U8 words = As<U8>(Shuffle<packing::SourceWord<kBits>>(raw, raw));
    U32 shifts;
    PQSIGN_UNROLL
    for (int lane = 0; lane < kWidth; ++lane) shifts[lane] = lane * kBits % 8;
    fields = As<U32>(Shuffle<packing::SourceByte<kBits>>(words, words));
    if constexpr (kBits % 8 != 0) fields >>= shifts;
  } else {
    // Two fields in each 64 bits, then one in each 32.
    const size_t first = static_cast<size_t>(i) * kWidth * kBits;
    const auto pair = [&](size_t offset) {
      const size_t bit = first % 8 + offset;
      return Load<uint64_t>(in + first / 8 + bit / 8) >> (bit % 8);
    };
    const U64 pairs = {pair(0), pair(2 * kBits)};
    fields = As<U32>((pairs & 0xFFFFFFFF) | (pairs >> kBits << 32));
  }
  return As<I32>(fields & ((1U << kBits) - 1));
}

// Writes vector i of the fields at `out`. Call it in rising order of i, with
// lanes in [0, 2^kBits).
template <int kBits>
PQSIGN_INLINE void Pack(I32 fields, uint8_t* out, int i) {
  static_assert(kBits % 2 == 0 && kBits < 32);
  // Join two fields in each 64 bits, then four in each 128.
  const U64 apart = As<U64>(fields);
  const U64 pairs = (apart & 0xFFFFFFFF) | (apart >> 32 << kBits);
  const U64 fours =
      Shuffle<packing::LowThenHigh>(pairs, pairs >> (64 - 2 * kBits)) |
      Shuffle<packing::HighThenZero>(pairs << (2 * kBits), U64{});
  using Block = uint64_t __attribute__((vector_size(16)));
  constexpr int kBlocks = kWidth / 4;
  PQSIGN_UNROLL
  for (int block = 0; block < kBlocks; ++block) {
    Store(Block{fours[2 * block], fours[2 * block + 1]},
          out + (i * kBlocks + block) * (kBits / 2));
  }
}

// Packs coefficients in [0, 2^kBits), four to a lane.
template <int kBits>
void PackBytes(const BytePoly& poly, uint8_t* out) {
  for (int i = 0; i < kVectors / 4; ++i) {
    const U16 bytes = Load<U16>(&poly.coefficients[i * kVectorSize]);
    const U32 pairs = As<U32>((bytes & 0xFF) | (bytes >> 8 << kBits));
    const U32 fours = (pairs & 0xFFFF) | (pairs >> 16 << (2 * kBits));
    Pack<4 * kBits>(As<I32>(fours), out, i);
  }
}

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_PACKING_H_
