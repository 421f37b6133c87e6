// Arithmetic modulo q = 3329, a vector at a time. Values are signed, and only
// as reduced as each function says.

#ifndef PQSIGN_CORE_KEM_FIELD_H_
#define PQSIGN_CORE_KEM_FIELD_H_

#include <cstdint>

#include "core/kem/schemes.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET::kem {

using internal::kem::Framing;
using internal::kem::kEta2;
using internal::kem::kKeyBits;
using internal::kem::kModulus;
using internal::kem::kRoot;
using internal::kem::kUnitSize;

inline constexpr uint16_t kModulusInverse = 62209;  // Modulo 2^16.
static_assert(static_cast<uint16_t>(kModulusInverse* kModulus) == 1);

PQSIGN_INLINE I16 Splat16(int16_t x) { return I16{} + x; }

template <int kBits>
PQSIGN_INLINE I16 LowBits(I16 x) {
  return x & Splat16((1 << kBits) - 1);
}

// Products modulo 2^16.
PQSIGN_INLINE I16 MulLow(I16 a, I16 b) {
  return As<I16>(As<U16>(a) * As<U16>(b));
}

// x times a constant, modulo 2^16.
template <uint16_t kConstant>
PQSIGN_INLINE I16 Times(I16 x) {
  static constexpr U16 kFactor = U16{} + kConstant;
  return MulLow(x, As<I16>(Opaque(kFactor)));
}

// A constant factor f, with what Montgomery's method needs to multiply by it.
struct Factor {
  int16_t value;     // f * 2^16, in (-q/2, q/2).
  int16_t quotient;  // value / q, modulo 2^16.
};

// For tables only: it divides. Takes f >= 0.
consteval Factor MakeFactor(int64_t f) {
  const int64_t value = ((f << 16) + kModulus / 2) % kModulus - kModulus / 2;
  return {static_cast<int16_t>(value),
          static_cast<int16_t>(value * kModulusInverse)};
}

// A factor for each lane.
struct Factors {
  I16 value;
  I16 quotient;
};

consteval Factors Broadcast(Factor f) {
  return {I16{} + f.value, I16{} + f.quotient};
}

// The most that Multiply gives for magnitudes up to `bound`.
consteval int ProductBound(int bound) {
  return (bound * (kModulus / 2) + (kModulus << 15)) >> 16;
}

// a * f, for any a. Subtracting the multiple of q that has the same low 16 bits
// leaves only the high halves to compute.
PQSIGN_INLINE I16 Multiply(I16 a, const Factors& f) {
  return MulHigh(a, f.value) -
         MulHigh(MulLow(a, f.quotient), Splat16(kModulus));
}

// Takes any a to within ProductBound, which is below 3q/4.
PQSIGN_INLINE I16 Reduce(I16 a) {
  static constexpr Factors kOne = Broadcast(MakeFactor(1));
  return Multiply(a, Opaque(kOne));
}

// Takes any a to [0, q).
PQSIGN_INLINE I16 Canonical(I16 a) {
  const I16 reduced = Reduce(a);
  return reduced + ((reduced >> 15) & kModulus);
}

// even / 2^16 and odd / 2^16 in alternate lanes, by Montgomery's method. Each
// is at most q/2 + |sum| / 2^16 + 1 in magnitude.
PQSIGN_INLINE I16 ReduceSums(I32 even, I32 odd) {
  const I16 low = Join(As<I16>(even), As<I16>(As<U32>(odd) << 16));
  const I16 high = Join(As<I16>(As<U32>(even) >> 16), As<I16>(odd));
  return high - MulHigh(Times<kModulusInverse>(low), Splat16(kModulus));
}

// Compress takes any representative below this in magnitude.
inline constexpr int kCompressBound = 1 << 13;

// x * 2^kBits / q, rounded, modulo 2^kBits: FIPS 203, equation 4.7. The
// quotient is estimated to within 1/4 and rounded down, so the answer is that
// or the next. The remainder says which.
template <int kBits>
PQSIGN_INLINE I16 Compress(I16 x) {
  constexpr int16_t kRatio = ((1 << (14 + kBits)) + kModulus / 2) / kModulus;
  const I16 quotient = MulHigh(As<I16>(As<U16>(x) << 2), Splat16(kRatio));
  const I16 remainder =
      As<I16>((As<U16>(x) << kBits) - As<U16>(Times<kModulus>(quotient)));
  // True is -1.
  return LowBits<kBits>(quotient - (remainder > kModulus / 2));
}

// y * q / 2^kBits, rounded: equation 4.8. Takes y in [0, 2^kBits).
template <int kBits>
PQSIGN_INLINE I16 Decompress(I16 y) {
  const I16 doubled = MulHigh(y << (15 - kBits), Splat16(4 * kModulus));
  return (doubled + 1) >> 1;
}

}  // namespace pqsign::internal::PQSIGN_TARGET::kem

#endif  // PQSIGN_CORE_KEM_FIELD_H_
