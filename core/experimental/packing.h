// Whole vectors as little-endian fields of a fixed width. Unlike the kernels
// below them, these touch no byte past the last field.

#ifndef PQSIGN_CORE_EXPERIMENTAL_PACKING_H_
#define PQSIGN_CORE_EXPERIMENTAL_PACKING_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/experimental/ring.h"
#include "core/internal/parameters.h"
#include "core/kernels/packing.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::experimental {

template <int kBits, int kRows>
using PackingBuffer =
    std::array<uint8_t, kRows * PackedSize(kBits) + portable::kVectorSize>;

// Takes coefficients in [0, 2^kBits). Returns the end of what it wrote.
template <int kBits, int kRows>
uint8_t* Pack(const Vector<kRows>& v, uint8_t* out) {
  // The kernel needs an even width, so odd fields go two to a lane.
  constexpr int kPerLane = kBits % 2 == 0 ? 1 : 2;
  constexpr int kPerVector = kPerLane * portable::kWidth;
  PackingBuffer<kBits, kRows> buffer;
  for (int i = 0; i < kRows * kN / kPerVector; ++i) {
    portable::I32 lanes = {};
    for (int j = 0; j < kPerVector; ++j) {
      lanes[j / kPerLane] |= v[i * kPerVector + j] << (j % kPerLane * kBits);
    }
    portable::Pack<kPerLane * kBits>(lanes, buffer.data(), i);
  }
  return std::copy_n(buffer.begin(), kRows * PackedSize(kBits), out);
}

template <int kBits, int kRows>
Vector<kRows> Unpack(const uint8_t* in) {
  PackingBuffer<kBits, kRows> buffer = {};
  std::copy_n(in, kRows * PackedSize(kBits), buffer.begin());
  Vector<kRows> v;
  for (int i = 0; i < kRows * kN / portable::kWidth; ++i) {
    portable::Store(portable::Unpack<kBits>(buffer.data(), i),
                    &v[i * portable::kWidth]);
  }
  return v;
}

// A signed coefficient x is stored as top - x, as in FIPS 204. This map is its
// own inverse.
template <int kRows>
Vector<kRows> DownFrom(int32_t top, const Vector<kRows>& v) {
  return Map([top](int32_t x) { return top - x; }, v);
}

}  // namespace pqsign::internal::experimental

#endif  // PQSIGN_CORE_EXPERIMENTAL_PACKING_H_
