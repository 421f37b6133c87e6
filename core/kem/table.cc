// Instantiates every KEM for the back end being compiled.

#include <cstddef>
#include <type_traits>

#include "core/internal/kernels.h"
#include "core/kem/encapsulation.h"
#include "core/kem/kernels.h"
#include "core/kem/keys.h"
#include "core/kem/nineties_primitives.h"
#include "core/kem/schemes.h"
#include "core/kem/sha3_primitives.h"
#include "core/kem/x_wing.h"

namespace pqsign::internal::PQSIGN_TARGET {
namespace {

using internal::kem::Kyber;
using internal::kem::Kyber90s;
using internal::kem::MlKem;
using internal::kem::Primitives;
using internal::kem::Rank2;
using internal::kem::Rank3;
using internal::kem::Rank4;

// Room for small frames, spilled registers and BoringSSL. A test checks that it
// suffices.
constexpr size_t kFramesSize = 6144;

template <class S>
constexpr KemKernels KernelsOf() {
  using P = S::Level;
  using F = std::conditional_t<S::kPrimitives == Primitives::kSha3,
                               kem::Sha3Primitives, kem::NinetiesPrimitives>;
  static_assert(sizeof(kem::Secret<P>) <= kMaxSecretSize);
  constexpr size_t kCommonSize =
      sizeof(kem::Multiplier<P::kK>) + kFramesSize + 2 * sizeof(kem::Coins<P>);
  return {
      .key_size = sizeof(kem::PublicKey<P>),
      .randomness_size = kem::kUnitSize,
      .key_stack_size = kCommonSize + sizeof(SpongeLanes<kKeccakRounds>) +
                        kLanes * sizeof(RejectionSampler<kem::UniformRule>),
      .stack_size =
          kCommonSize + 2 * P::kCiphertextSize + P::kK * sizeof(kem::NttPoly),
      .parse = kem::ParsePublicKey<S, F>,
      .generate = kem::GenerateKey<S, F>,
      .import = kem::ImportKey<S, F>,
      .matches = kem::MatchesLongForm<P>,
      .encapsulate = kem::Encapsulate<S, F>,
      .decapsulate = kem::Decapsulate<S, F>,
  };
}

constexpr KemKernels XWingKernels() {
  using kem::XWing;
  static_assert(XWing::kScalarOffset + XWing::kPointSize <= kMaxSecretSize);
  static_assert(XWing::kRandomnessSize <= kMaxKemRandomnessSize);
  constexpr KemKernels kInner = KernelsOf<XWing::S>();
  return {
      .key_size = kInner.key_size,
      .randomness_size = XWing::kRandomnessSize,
      .key_stack_size = kInner.key_stack_size,
      .stack_size = kInner.stack_size,
      .parse = XWing::Parse,
      .generate = XWing::Generate,
      .import = nullptr,
      .matches = nullptr,
      .encapsulate = XWing::Encapsulate,
      .decapsulate = XWing::Decapsulate,
  };
}

}  // namespace

// In the order of kKemAlgorithms.
constinit const KemTable kKemTable = {
    KernelsOf<MlKem<Rank2>>(),    KernelsOf<MlKem<Rank3>>(),
    KernelsOf<MlKem<Rank4>>(),    XWingKernels(),
    KernelsOf<Kyber<Rank2>>(),    KernelsOf<Kyber<Rank3>>(),
    KernelsOf<Kyber<Rank4>>(),    KernelsOf<Kyber90s<Rank2>>(),
    KernelsOf<Kyber90s<Rank3>>(), KernelsOf<Kyber90s<Rank4>>(),
};

}  // namespace pqsign::internal::PQSIGN_TARGET
