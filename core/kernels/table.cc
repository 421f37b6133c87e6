// Instantiates every scheme for the back end being compiled.

#include <cstddef>

#include "core/internal/kernels.h"
#include "core/internal/schemes.h"
#include "core/kernels/keccak.h"
#include "core/kernels/piece_hash.h"
#include "core/kernels/private_key.h"
#include "core/kernels/public_key.h"
#include "core/kernels/sign_engine.h"
#include "core/kernels/verify_engine.h"

namespace pqsign::internal::PQSIGN_TARGET {
namespace {

// Room for small frames and spilled registers. A test checks that it suffices.
constexpr size_t kFramesSize = 8192;

}  // namespace

constinit const Kernels kKernels = {
    .absorb = AbsorbBlocks<kKeccakRounds>,
    .absorb_turbo = AbsorbBlocks<TurboShakePrimitives::kRounds>,
    .schemes = AllSchemes::Map([]<class S>(S /*scheme*/) {
      using P = typename S::Level;
      static_assert(sizeof(Secret<P>) <= kMaxSecretSize);
      return SchemeKernels{
          .verifying_key_size = sizeof(PublicKey<P>),
          .signing_key_size = sizeof(SignerKey<P>),
          .secret_size = sizeof(Secret<P>),
          .key_stack_size = kKeyWorkspaceSize<S> + kFramesSize,
          .sign_stack_size = kSignWorkspaceSize<S> + kFramesSize,
          .parse = ParsePublicKey<S>,
          .generate = GenerateKey<S>,
          .import = ImportKey<S>,
          .mu_input = MuInput<S>,
          .sign = SignAll<S>,
          .verify = VerifyAll<S>,
          .hashes_with_turbo = S::kRounds != kKeccakRounds,
      };
    }),
};

}  // namespace pqsign::internal::PQSIGN_TARGET
