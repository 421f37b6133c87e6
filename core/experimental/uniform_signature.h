// A signature of the 2017 Dilithium, and its encoding: section 4.1.

#ifndef PQSIGN_CORE_EXPERIMENTAL_UNIFORM_SIGNATURE_H_
#define PQSIGN_CORE_EXPERIMENTAL_UNIFORM_SIGNATURE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/bytes.h"
#include "core/experimental/packing.h"
#include "core/experimental/ring.h"
#include "core/internal/parameters.h"
#include "core/kernels/hint.h"

namespace pqsign::internal::experimental {

// z has 20-bit fields, and h is as in FIPS 204. c is a bit for each position,
// then a 64-bit word with a sign for each of those that are set.
template <class P>
struct UniformSignature {
  Vector<P::kL> z;
  Vector<P::kK> h;
  Polynomial c;

  // Takes a signature that has passed the checks of Algorithm 9.
  size_t Encode(MutableByteView out) const {
    std::ranges::fill(out, 0);
    uint8_t* const hint = Pack<P::kZBits>(DownFrom(P::kGamma1, z), out.data());
    uint8_t ones = 0;
    for (int i = 0; i < P::kK * kN; ++i) {
      if (h[i] != 0) hint[ones++] = static_cast<uint8_t>(i % kN);
      hint[P::kOmega + i / kN] = ones;
    }

    uint8_t* const positions = hint + P::kHintSize;
    uint64_t signs = 0;
    for (int i = kN - 1; i >= 0; --i) {
      if (c[i] == 0) continue;
      positions[i / 8] |= 1 << i % 8;
      signs = signs << 1 | static_cast<uint64_t>(c[i] < 0);
    }
    portable::Store(signs, positions + kN / 8);
    return P::kSignatureSize;
  }

  // Refuses a second encoding of any signature, and more than omega ones in h.
  static std::optional<UniformSignature> Decode(ByteView in) {
    if (in.size() != P::kSignatureSize) return std::nullopt;
    UniformSignature signature = {};
    signature.z = DownFrom(P::kGamma1, Unpack<P::kZBits, P::kL>(in.data()));

    const uint8_t* const hint = &in[P::kZSize];
    if (!portable::IsCanonicalHint<P>(hint)) return std::nullopt;
    for (int row = 0; row < P::kK; ++row) {
      for (const uint8_t i : portable::HintRow<P>(hint, row)) {
        signature.h[row * kN + i] = 1;
      }
    }

    const uint8_t* const positions = hint + P::kHintSize;
    auto signs = portable::Load<uint64_t>(positions + kN / 8);
    for (int i = 0; i < kN; ++i) {
      if ((positions[i / 8] >> i % 8 & 1) == 0) continue;
      signature.c[i] = (signs & 1) == 0 ? 1 : -1;
      signs >>= 1;
    }
    if (signs != 0) return std::nullopt;
    return signature;
  }
};

}  // namespace pqsign::internal::experimental

#endif  // PQSIGN_CORE_EXPERIMENTAL_UNIFORM_SIGNATURE_H_
