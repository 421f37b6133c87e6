// Arithmetic modulo q, a vector at a time. Values are signed, and only as
// reduced as each function says.

#ifndef PQSIGN_CORE_KERNELS_FIELD_H_
#define PQSIGN_CORE_KERNELS_FIELD_H_

#include <cstdint>

#include "core/internal/parameters.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET {

// For tables only: it divides.
consteval int64_t PowerModQ(int64_t base, int64_t exponent, int64_t q = kQ) {
  int64_t result = 1;
  for (; exponent != 0; exponent /= 2, base = base * base % q) {
    if (exponent % 2 != 0) result = result * base % q;
  }
  return result;
}

// A constant factor, with what Barrett's method needs to multiply by it.
struct Factor {
  int32_t value;     // In (-q/2, q/2).
  int32_t quotient;  // value * 2^32 / q, rounded.
};

// Takes x in [0, q).
consteval Factor MakeFactor(int64_t x) {
  const int64_t quotient = ((x << 32) + kQ / 2) / kQ;
  return {static_cast<int32_t>(x > kQ / 2 ? x - kQ : x),
          static_cast<int32_t>(quotient)};
}

// x times a constant, modulo 2^32.
template <int32_t kConstant>
PQSIGN_INLINE I32 Times(I32 x) {
  static constexpr uint32_t kFactor = kConstant;
  return As<I32>(As<U32>(x) * (kHasLowProduct ? Opaque(kFactor) : kFactor));
}

// A factor for each lane.
struct Factors {
  I32 value;
  I32 quotient;
  I32 odd_quotient;  // OddLanes(quotient), which a broadcast gets for nothing.
};

PQSIGN_INLINE Factors Broadcast(const Factor& f) {
  return {Splat(f.value), Splat(f.quotient), Splat(f.quotient)};
}

// a * f, in (-q/4, 5q/4), for any a. The quotient a * f / q is estimated to
// within |a| / 2^33 <= 1/4, and then rounded down.
PQSIGN_INLINE I32 Multiply(I32 a, const Factors& f) {
  const I32 quotient =
      HighHalves(MulEven(a, f.quotient), MulEven(OddLanes(a), f.odd_quotient));
  // The true result is small, so it is enough to compute it modulo 2^32.
  return As<I32>(As<U32>(a) * As<U32>(f.value) - As<U32>(Times<kQ>(quotient)));
}

// Takes a in (-q/2, 3q/2) to (-q/2, q/2).
PQSIGN_INLINE I32 Centre(I32 a) { return a > kQ / 2 ? a - kQ : a; }

// A sum of products, kept whole in 64 bits and reduced once.
class ProductSum {
 public:
  PQSIGN_INLINE void Add(I32 a, I32 b) {
    even_ += MulEven(a, b);
    odd_ += MulEven(OddLanes(a), OddLanes(b));
  }

  // sum / 2^32, by Montgomery's method. The result is at most
  // q/2 + |sum| / 2^32 in magnitude, and so below q if |sum| < 2^31 * q.
  PQSIGN_INLINE I32 Reduce() const {
    return HighHalves(ClearLowHalves(even_), ClearLowHalves(odd_));
  }

 private:
  static constexpr int32_t kQInverse = 58728449;
  static_assert(uint32_t{kQInverse} * uint32_t{kQ} == 1);

  // Subtracts the multiple of q that has the same low 32 bits.
  PQSIGN_INLINE static I64 ClearLowHalves(I64 sum) {
    const I64 multiple = MulEven(As<I32>(sum), Splat(kQInverse));
    return sum - MulEven(As<I32>(multiple), Splat(kQ));
  }

  I64 even_ = {};
  I64 odd_ = {};
};

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_FIELD_H_
