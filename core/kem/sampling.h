// From streams of bytes to polynomials: FIPS 203, Algorithms 7 and 8.

#ifndef PQSIGN_CORE_KEM_SAMPLING_H_
#define PQSIGN_CORE_KEM_SAMPLING_H_

#include <cstddef>
#include <cstdint>

#include "core/internal/kernels.h"
#include "core/kem/encoding.h"
#include "core/kem/field.h"
#include "core/kem/ntt.h"
#include "core/kem/poly.h"
#include "core/kernels/sampling.h"
#include "core/kernels/sponge_lanes.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET::kem {

// SampleNTT.
struct UniformRule {
  static constexpr size_t kSeedBytes = kUnitSize;
  static constexpr size_t kRate = kShake128Rate;
  static constexpr int kFirstBlocks = 3;
  static constexpr int kBits = kKeyBits;
  static constexpr int32_t kMask = (1 << kKeyBits) - 1;
  static constexpr int32_t kBound = kModulus;
  static constexpr bool kRarelyRejects = false;
};

inline void ReadSample(const RejectionSampler<UniformRule>& sampler,
                       NttPoly& out) {
  FillInOrder(out, [&sampler](int i) {
    return Narrow16(sampler.Get(2 * i), sampler.Get(2 * i + 1));
  });
}

// What G and the PRF make of one input: the first half of G's output, and the
// noise that is seeded by the second. Polynomial n has the nonce n. The first
// kFirst have the parameter kEta1, and the rest kEta2.
template <int kEta1, int kFirst, int kAll>
struct Noise {
  static constexpr int kCount = kAll;

  // The bytes that polynomial n takes from the PRF.
  static constexpr size_t Size(int n) {
    return PackedSize(2 * (n < kFirst ? kEta1 : kEta2));
  }

  // SamplePolyCBD, for vector i of polynomial n.
  template <int kEta>
  PQSIGN_INLINE I16 Get(int n, int i) const {
    const I16 bits = Decode<2 * kEta>(streams[n], i);
    I16 counts = {};  // Of the low kEta bits, and of the high ones.
    PQSIGN_UNROLL
    for (int bit = 0; bit < kEta; ++bit) {
      counts += (bits >> bit) & Splat16(1 | 1 << kEta);
    }
    return LowBits<kEta>(counts) - (counts >> kEta);
  }

  // The transform of one of the first kFirst polynomials.
  void Transform(int n, NttPoly& out) const {
    Poly poly;
    for (int i = 0; i < kVectors; ++i) poly.vectors[i] = Get<kEta1>(n, i);
    Ntt(poly, out);
  }

  // Each has room for whole blocks, and the streams for a vector to overrun.
  uint8_t g[kShake256Rate];
  uint8_t streams[kAll][PaddedBlocks(Size(0)) * kShake256Rate + kVectorSize];
};

}  // namespace pqsign::internal::PQSIGN_TARGET::kem

#endif  // PQSIGN_CORE_KEM_SAMPLING_H_
