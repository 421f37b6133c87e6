// ByteEncode and ByteDecode: FIPS 203, Algorithms 5 and 6. A pair of
// coefficients is one field of twice the width to core/kernels/packing.h, so
// these too touch up to a vector's bytes past the last field.

#ifndef PQSIGN_CORE_KEM_ENCODING_H_
#define PQSIGN_CORE_KEM_ENCODING_H_

#include <cstdint>

#include "core/kem/field.h"
#include "core/kem/ntt.h"
#include "core/kem/poly.h"
#include "core/kernels/packing.h"
#include "core/kernels/vector.h"

namespace pqsign::internal::PQSIGN_TARGET::kem {

// Vector i of the fields at `in`.
template <int kBits>
PQSIGN_INLINE I16 Decode(const uint8_t* in, int i) {
  // A pair of half-bytes needs no shuffle. LowBits drops its sign.
  const U32 pairs =
      As<U32>(kBits == 4 && kHasByteShuffle ? Widen(in + i * kWidth)
                                            : Unpack<2 * kBits>(in, i));
  return LowBits<kBits>(Join(As<I16>(pairs), As<I16>(pairs << (16 - kBits))));
}

// Writes vector i of the fields at `out`. Call it in rising order of i, with
// lanes in [0, 2^kBits).
template <int kBits>
PQSIGN_INLINE void Encode(I16 fields, uint8_t* out, int i) {
  if constexpr (kHasLowProduct) {
    Pack<2 * kBits>(MulAddPairs(fields, As<I16>(Splat(1 | 1 << (16 + kBits)))),
                    out, i);
  } else {
    const I32 pairs = As<I32>(fields);
    Pack<2 * kBits>((pairs & 0xFFFF) | (pairs >> 16 << kBits), out, i);
  }
}

// Takes coefficients in [0, q).
inline void EncodeKeyPoly(const NttPoly& poly, uint8_t* out) {
  ReadInOrder(poly, [out](int i, I16 v) { Encode<kKeyBits>(v, out, i); });
}

// Gives coefficients in [0, 2^12): it does not reduce them.
inline void DecodeKeyPoly(const uint8_t* in, NttPoly& poly) {
  FillInOrder(poly, [in](int i) { return Decode<kKeyBits>(in, i); });
}

}  // namespace pqsign::internal::PQSIGN_TARGET::kem

#endif  // PQSIGN_CORE_KEM_ENCODING_H_
