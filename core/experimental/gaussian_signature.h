// A signature of Dilithium-G, and its encoding: section B.5.

#ifndef PQSIGN_CORE_EXPERIMENTAL_GAUSSIAN_SIGNATURE_H_
#define PQSIGN_CORE_EXPERIMENTAL_GAUSSIAN_SIGNATURE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/bytes.h"
#include "core/experimental/packing.h"
#include "core/experimental/prefix_code.h"
#include "core/experimental/ring.h"
#include "core/experimental/rounding.h"
#include "core/experimental/symmetric.h"
#include "core/internal/parameters.h"

namespace pqsign::internal::experimental {

// The seed of c, then the low delta bits of z1, then one run of the prefix-free
// code that holds the high parts of z1 and then h.
template <class P>
struct GaussianSignature {
  Vector<P::kL> z1;
  Vector<P::kK> h;
  Seed c_seed;

  // The length, or nothing if `out` is too short.
  std::optional<size_t> Encode(MutableByteView out) const {
    const auto low = Map([](int32_t z) { return CentredMod(z, kStep); }, z1);
    std::ranges::copy(c_seed, out.begin());
    Pack<P::kDelta>(DownFrom(kStep / 2, low), &out[kSeedSize]);
    CodeWriter writer(out.subspan(kFixedSize));
    writer.Write(Map([](int32_t z) { return z / kStep; }, z1 - low));
    writer.Write(h);
    const std::optional<size_t> size = writer.Finish();
    if (!size) return std::nullopt;
    return kFixedSize + *size;
  }

  // Refuses a second encoding of any signature: z1 must be centred modulo q,
  // and h must be below (q - 1) / (2 alpha), as Algorithm 15 demands.
  static std::optional<GaussianSignature> Decode(ByteView in) {
    if (in.size() < kFixedSize || in.size() > P::kSignatureSize) {
      return std::nullopt;
    }
    GaussianSignature signature;
    Vector<P::kL> high;
    CodeReader reader(in.subspan(kFixedSize));
    if (!reader.Read(high, kQ / 2 / kStep) ||
        !reader.Read(signature.h, Rounding<P::kAlpha>::kM / 2) ||
        !reader.Finish()) {
      return std::nullopt;
    }
    std::copy_n(in.begin(), kSeedSize, signature.c_seed.begin());
    signature.z1 =
        kStep * high +
        DownFrom(kStep / 2, Unpack<P::kDelta, P::kL>(&in[kSeedSize]));
    return signature;
  }

 private:
  static constexpr int32_t kStep = 1 << P::kDelta;
  static constexpr size_t kFixedSize =
      kSeedSize + P::kL * PackedSize(P::kDelta);
};

}  // namespace pqsign::internal::experimental

#endif  // PQSIGN_CORE_EXPERIMENTAL_GAUSSIAN_SIGNATURE_H_
