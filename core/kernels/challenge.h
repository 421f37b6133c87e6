// The challenge c: SampleInBall, FIPS 204, Algorithm 29. It is public, so it
// may steer branches and addresses.

#ifndef PQSIGN_CORE_KERNELS_CHALLENGE_H_
#define PQSIGN_CORE_KERNELS_CHALLENGE_H_

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/internal/kernels.h"
#include "core/internal/parameters.h"
#include "core/kernels/ntt.h"
#include "core/kernels/poly.h"
#include "core/kernels/sponge_lanes.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET {

// A sum of tau terms, each plus or minus a power of X.
template <int kTau>
class Challenge {
 public:
  template <size_t kSize>
  Stream Begin(const uint8_t* c_tilde) {
    count_ = kSignsUnread;
    std::memcpy(block_, c_tilde, kSize);
    Pad(block_, kSize);
    return {block_, 1, block_, 1};
  }

  // Call when `lane` finishes a stream. Returns whether c is whole.
  template <class Lanes>
  bool Advance(Lanes& lanes, int lane) {
    DrawPositions();
    if (count_ < kTau) {
      lanes.Continue(lane, {nullptr, 0, block_, 1});
      return false;
    }
    MoveTerms();
    return true;
  }

  // Term i is X^exponent(i), with the exponent in [0, 512): X^256 is -1.
  PQSIGN_INLINE unsigned exponent(int i) const { return exponents_[i]; }

  // NTT(sign * c), for a sign of 1 or -1.
  void Transform(int32_t sign, NttPoly& out) const {
    Poly c;
    for (int i = 0; i < kVectors; ++i) c.Set(i, I32{});
    for (int i = 0; i < kTau; ++i) {
      c.coefficients[exponent(i) % kN] = exponent(i) < kN ? sign : -sign;
    }
    Ntt(c, out);
  }

 private:
  static constexpr int kSignsUnread = -1;
  static constexpr int kFirst = kN - kTau;
  static_assert(kTau <= 64);  // signs_ has a bit for each term.

  // Lines 4 and 7 to 10. Rejections are unpredictable, so it does not branch
  // on them.
  void DrawPositions() {
    size_t next = 0;
    if (count_ == kSignsUnread) {
      signs_ = Load<uint64_t>(block_);
      next = sizeof(signs_);
      count_ = 0;
    }
    size_t i = kFirst + count_;
    for (; i < kN && next < sizeof(block_); next += 8) {
      uint64_t bytes = Load<uint64_t>(&block_[next]);
      PQSIGN_UNROLL
      for (int byte = 0; byte < 8; ++byte, bytes >>= 8) {
        const auto j = static_cast<uint8_t>(bytes);
        drawn_[i - kFirst] = j;
        i += static_cast<size_t>(j <= i);
      }
    }
    count_ = static_cast<int>(i - kFirst);
  }

  // Lines 11 and 12: a new term takes position j, and the term that was there
  // moves to position i. This runs them backwards, with landing[p] the place
  // where whatever is now at p ends up.
  void MoveTerms() {
    uint8_t landing[kN];
    for (int j = 0; j < kN; ++j) landing[j] = static_cast<uint8_t>(j);
    for (int term = kTau - 1; term >= 0; --term) {
      const uint8_t j = drawn_[term];
      exponents_[term] =
          static_cast<uint16_t>(landing[j] + kN * ((signs_ >> term) & 1));
      landing[j] = landing[kFirst + term];
    }
  }

  uint8_t block_[kShake256Rate];
  uint8_t drawn_[kTau + 8];  // Bytes are taken eight at a time.
  uint16_t exponents_[kTau];
  uint64_t signs_;
  int count_;
};

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_CHALLENGE_H_
