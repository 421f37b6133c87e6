// Rejection sampling of A, s1 and s2: FIPS 204, Algorithms 30 and 31.
//
// A sampler asks first for the blocks that it is all but sure to need, and
// then for one more block at a time.

#ifndef PQSIGN_CORE_KERNELS_SAMPLING_H_
#define PQSIGN_CORE_KERNELS_SAMPLING_H_

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/internal/aes_stream.h"
#include "core/internal/declassify.h"
#include "core/internal/kernels.h"
#include "core/internal/parameters.h"
#include "core/kernels/packing.h"
#include "core/kernels/sponge_lanes.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET {

// Writes seed || nonce to `block` as one padded block.
template <size_t kSeedBytes, size_t kRate>
PQSIGN_INLINE void WriteSeedBlock(const uint8_t* seed, int nonce,
                                  uint8_t* block) {
  std::memcpy(block, seed, kSeedBytes);
  Store(static_cast<uint16_t>(nonce), block + kSeedBytes);
  Pad<kRate>(block, kSeedBytes + 2);
}

// The nonce of A[i][j], which is element i * kColumns + j, is j and then i.
template <int kColumns>
constexpr int MatrixNonce(int number) {
  return (number / kColumns) << 8 | number % kColumns;
}

// Cuts a stream into fields of Rule::kBits bits, and keeps the first 256 whose
// bits under Rule::kMask are below Rule::kBound.
template <class Rule>
class RejectionSampler {
 public:
  Stream Begin(const uint8_t* seed, int nonce) {
    count_ = 0;
    blocks_ = Rule::kFirstBlocks;
    WriteSeedBlock<Rule::kSeedBytes, Rule::kRate>(seed, nonce, bytes_);
    return {bytes_, 1, bytes_, Rule::kFirstBlocks, Rule::kRate};
  }

  // Call when `lane` finishes a stream. Returns whether the sample is whole.
  template <class Lanes>
  bool Advance(Lanes& lanes, int lane) {
    Keep(blocks_ * kFieldsPerBlock);
    if (count_ >= kN) return true;
    blocks_ = 1;
    lanes.Continue(lane, {nullptr, 0, bytes_, 1, Rule::kRate});
    return false;
  }

  PQSIGN_INLINE I32 Get(int i) const { return Load<I32>(&kept_[i * kWidth]); }

 private:
  static constexpr int kFieldsPerBlock = Rule::kRate * 8 / Rule::kBits;

  [[gnu::noinline]] void Keep(int fields) {
    constexpr LaneMask kAll = (LaneMask{1} << kWidth) - 1;
    int count = count_;
    for (int i = 0; i * kWidth < fields && count < kN; ++i) {
      const I32 v = Unpack<Rule::kBits>(bytes_, i) & Rule::kMask;
      // Which fields are discarded says nothing about those that are kept.
      LaneMask keep = Declassified(LessThan(v, Splat(Rule::kBound)));
      if constexpr (kFieldsPerBlock % kWidth != 0) {
        const int left = fields - i * kWidth;
        if (left < kWidth) keep &= (LaneMask{1} << left) - 1;
      }
      if (Rule::kRarelyRejects && keep == kAll) [[likely]] {
        Store(v, &kept_[count]);
        count += kWidth;
      } else {
        count += Compress(v, keep, &kept_[count]);
      }
    }
    count_ = count;
  }

  alignas(64) int32_t kept_[kN + kWidth];
  uint8_t bytes_[Rule::kFirstBlocks * Rule::kRate + kVectorSize];
  int count_;
  int blocks_;
};

// RejNTTPoly, with CoeffFromThreeBytes (Algorithm 14).
struct UniformRule {
  static constexpr size_t kSeedBytes = kSeedSize;
  static constexpr size_t kRate = kShake128Rate;
  static constexpr int kFirstBlocks = 5;
  static constexpr int kBits = 24;
  static constexpr int32_t kMask = (1 << 23) - 1;
  static constexpr int32_t kBound = kQ;
  static constexpr bool kRarelyRejects = true;
};

// RejBoundedPoly, with CoeffFromHalfByte (Algorithm 15).
template <int kEta>
struct BoundedRule {
  static_assert(kEta == 2 || kEta == 4);
  static constexpr size_t kSeedBytes = kLongSeedSize;
  static constexpr size_t kRate = kShake256Rate;
  static constexpr int kFirstBlocks = kEta == 2 ? 1 : 2;
  static constexpr int kBits = 4;
  static constexpr int32_t kMask = 15;
  static constexpr int32_t kBound = kEta == 2 ? 15 : 9;
  static constexpr bool kRarelyRejects = false;

  // eta minus the coefficient for a kept half-byte b.
  PQSIGN_INLINE static I32 Offset(I32 b) {
    return kEta == 2 ? b - 5 * ((b * 13) >> 6) : b;  // b mod 5, for b < 15.
  }
};

// Runs `sampler` to its end on the AES stream of `seed` and `nonce`.
template <class Sampler>
void SampleWithAes(const uint8_t* seed, int nonce, Sampler& sampler) {
  struct {  // Gives the sampler what it asks of a lane.
    void Continue(int /*lane*/, const Stream& wanted) {
      const size_t size = wanted.output_blocks * wanted.rate;
      AesStream(key, nonce, offset, wanted.output, size);
      offset += size;
    }

    const uint8_t* key;
    uint16_t nonce;
    size_t offset;
  } stream = {seed, static_cast<uint16_t>(nonce), 0};
  stream.Continue(0, sampler.Begin(seed, nonce));
  while (!sampler.Advance(stream, 0)) {
  }
}

// Samples `count` polynomials, as many at a time as there are lanes. Number i
// has the nonce nonce(i), and is given to take(i, sampler).
template <class Rule, int kRounds, bool kWithAes = false>
class SamplerPool {
 public:
  SamplerPool(SpongeLanes<kRounds>& lanes, const uint8_t* seed, int count)
      : lanes_(lanes), seed_(seed), count_(count) {}

  // For SpongeLanes::Run.
  template <class Nonce>
  bool Start(int lane, Nonce nonce) {
    if (started_ == count_) return false;
    numbers_[lane] = started_;
    if constexpr (kWithAes) {  // It is done at once, and its lane just waits.
      SampleWithAes(seed_, nonce(started_++), samplers_[lane]);
      lanes_.Begin(lane, {});
    } else {
      lanes_.Begin(lane, samplers_[lane].Begin(seed_, nonce(started_++)));
    }
    return true;
  }

  template <class Take>
  void Finish(int lane, Take take) {
    if (kWithAes || samplers_[lane].Advance(lanes_, lane)) {
      take(numbers_[lane], samplers_[lane]);
    }
  }

 private:
  RejectionSampler<Rule> samplers_[kLanes];
  int numbers_[kLanes];
  SpongeLanes<kRounds>& lanes_;
  const uint8_t* seed_;
  int count_;
  int started_ = 0;
};

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_SAMPLING_H_
