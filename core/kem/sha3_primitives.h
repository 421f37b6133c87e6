// The symmetric primitives of ML-KEM and Kyber: FIPS 203, section 4.1. Hashes
// that do not depend on each other share one vector permutation.
//
// This file also specifies core/kem/nineties_primitives.h.

#ifndef PQSIGN_CORE_KEM_SHA3_PRIMITIVES_H_
#define PQSIGN_CORE_KEM_SHA3_PRIMITIVES_H_

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/bytes.h"
#include "core/internal/kernels.h"
#include "core/kem/field.h"
#include "core/kem/poly.h"
#include "core/kem/sampling.h"
#include "core/kernels/growing_hash.h"
#include "core/kernels/keccak.h"
#include "core/kernels/sampling.h"
#include "core/kernels/sponge_lanes.h"

namespace pqsign::internal::PQSIGN_TARGET::kem {

struct Sha3Primitives {
  static constexpr uint8_t kSha3Domain = 0x06;
  static constexpr size_t kSha512Rate = 72;

  // SHA3-256 or SHAKE256, for up to one block of output.
  template <uint8_t kDomain>
  static void Hash(ByteView input, MutableByteView digest) {
    KeccakState state = {};
    if (input.size() >= kShake256Rate) {
      input = AbsorbBlocks<kKeccakRounds>(state, kShake256Rate, input);
    }
    uint8_t block[kShake256Rate];
    if (input.size() >= sizeof(block)) __builtin_unreachable();
    std::memcpy(block, input.data(), input.size());
    Pad<kShake256Rate, kDomain>(block, input.size());
    AbsorbBlocks<kKeccakRounds>(state, kShake256Rate, block);
    std::memcpy(digest.data(), state.data(), digest.size());
  }

  static void H(ByteView input, uint8_t* digest) {
    Hash<kSha3Domain>(input, {digest, kUnitSize});
  }

  // Round 3's KDF, which FIPS 203 calls J.
  static void Kdf(ByteView input, uint8_t* digest) {
    Hash<kShakeDomain>(input, {digest, kUnitSize});
  }

  // Fills `noise` from G(input), for an input of at most 64 bytes.
  template <class Noise>
  PQSIGN_INLINE static void Expand(ByteView input, Noise& noise) {
    WriteGBlock(input, noise.g);
    ExpandBeside(nullptr, noise);
  }

  // The same, and also hashes `other`: with J for FIPS 203, and with H for
  // round 3. It is padded in place, and `digest` needs room for a block.
  template <Framing kFraming, class Noise>
  PQSIGN_INLINE static void ExpandAndHash(ByteView input, Noise& noise,
                                          MutableByteView other,
                                          uint8_t* digest) {
    Pad<kShake256Rate,
        kFraming == Framing::kFips203 ? kShakeDomain : kSha3Domain>(
        other.data(), other.size());
    const Stream hash = {other.data(), PaddedBlocks(other.size()), digest, 1};
    WriteGBlock(input, noise.g);
    ExpandBeside(&hash, noise);
  }

  // Samples A from the rho at the end of `key.encoded`, and sets `key.hash`.
  // Once a row of A is there, encode_row(row) adds that row of t to the
  // encoding, unless kWhole says that it is there already. Rows come in order.
  template <class P, bool kWhole, class Key, class EncodeRow>
  static void ExpandKey(Key& key, EncodeRow encode_row) {
    SpongeLanes<kKeccakRounds> lanes;
    SamplerPool<UniformRule, kKeccakRounds> matrix(lanes, key.rho(),
                                                   P::kK * P::kK);
    // The hash is one long chain of permutations, so it takes a lane beside the
    // matrix, and reads the rows as they come.
    GrowingHash hash(key.encoded.data());
    if (kWhole) hash.End<kSha3Domain>(P::kPublicKeySize);
    int elements[P::kK] = {};  // Sampled so far, in each row.
    int rows = 0;              // Leading rows that are whole.
    const auto start = [&](int lane) {
      return hash.Start(lanes, lane) || matrix.Start(lane, MatrixNonce<P::kK>);
    };
    lanes.Run(start, [&](int lane) {
      if (hash.Finish(lanes, lane)) return;
      matrix.Finish(lane, [&](int number, const auto& sampler) {
        ReadSample(sampler, key.a_hat[number]);
        ++elements[number / P::kK];
      });
      while (!kWhole && rows < P::kK && elements[rows] == P::kK) {
        encode_row(rows++);
        hash.Extend(rows * PackedSize(kKeyBits));
        if (rows == P::kK) hash.End<kSha3Domain>(P::kPublicKeySize);
      }
    });
    std::memcpy(key.hash.data(), hash.digest(), kUnitSize);
  }

 private:
  // SHA3-512 takes and gives less than one of its blocks here, so that block
  // can be run at SHAKE256's rate, with zeros after it.
  PQSIGN_INLINE static void WriteGBlock(ByteView input, uint8_t* block) {
    std::memcpy(block, input.data(), input.size());
    Pad<kSha512Rate, kSha3Domain>(block, input.size());
    std::memset(block + kSha512Rate, 0, kShake256Rate - kSha512Rate);
  }

  // G and then the PRFs, in the lanes that `other` leaves free.
  template <class Noise>
  [[gnu::noinline]] static void ExpandBeside(const Stream* other,
                                             Noise& noise) {
    SpongeLanes<kKeccakRounds> lanes;
    lanes.Begin(0, {noise.g, 1, noise.g, 1});
    if (other != nullptr) lanes.Begin(1, *other);
    bool seeded = false;
    int started = 0;
    const auto start = [&](int lane) {
      if (!seeded || started == Noise::kCount) return false;
      uint8_t* const stream = noise.streams[started];
      std::memcpy(stream, noise.g + kUnitSize, kUnitSize);
      stream[kUnitSize] = static_cast<uint8_t>(started);
      Pad(stream, kUnitSize + 1);
      lanes.Begin(lane,
                  {stream, 1, stream, PaddedBlocks(Noise::Size(started++))});
      return true;
    };
    lanes.Run(start, [&seeded](int lane) { seeded |= lane == 0; });
  }
};

}  // namespace pqsign::internal::PQSIGN_TARGET::kem

#endif  // PQSIGN_CORE_KEM_SHA3_PRIMITIVES_H_
