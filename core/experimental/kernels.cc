// The loops around both schemes, and an instance of them for each set.

#include "core/experimental/kernels.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <variant>

#include "core/bytes.h"
#include "core/experimental/dilithium.h"
#include "core/experimental/dilithium_g.h"
#include "core/experimental/keys.h"
#include "core/experimental/outcome.h"
#include "core/experimental/parameters.h"
#include "core/experimental/symmetric.h"
#include "core/internal/framed_message.h"
#include "core/internal/kernels.h"
#include "core/sign_report.h"

namespace pqsign::internal {
namespace experimental {
namespace {

template <class P>
using SchemeOf = std::conditional_t<P::kGaussian, DilithiumG<P>, Dilithium<P>>;

Pieces MuInput(const ExpandedKey& key, const FramedMessage& message) {
  return {key.tr, message.body};
}

Digest MuOf(const ExpandedKey& key, const FramedMessage& message) {
  if (!message.is_mu) return Hash(MuInput(key, message));
  Digest mu;
  std::ranges::copy(message.body, mu.begin());
  return mu;
}

template <class P>
void Sign(SignTask& task) {
  const auto& secret = *reinterpret_cast<const Secret<P>*>(task.secret);
  const Signer<P> signer(static_cast<const PublicKey<P>&>(*task.key), secret);
  const Digest mu = MuOf(*task.key, *task.message);
  std::ranges::copy(mu, task.mu);

  // The paper draws a new r for each attempt. Here r is this seed and a count.
  const Digest mask_seed = Hash({secret.k(), {task.rnd, kSeedSize}, mu});

  // An attempt passes with a probability above 0.19, so all of them fail with
  // one below 2^-300.
  static_assert(kMaxAttempts >= 1000 && 1 / P::kMeanAttempts > 0.19);
  SignReport& report = *task.report;
  while (!task.succeeded && report.attempts < kMaxAttempts) {
    Sam sam(Use::kMask, mask_seed, report.attempts++);
    const Outcome outcome = SchemeOf<P>::Attempt(
        signer, mu, sam, {task.signature, P::kSignatureSize});
    if (const auto* rejection = std::get_if<Rejection>(&outcome)) {
      ++report.rejections[static_cast<size_t>(*rejection)];
    } else {
      task.signature_size = std::get<size_t>(outcome);
      task.succeeded = true;
    }
  }
}

template <class P>
void SignAll(std::span<SignTask> tasks) {
  for (SignTask& task : tasks) Sign<P>(task);
}

template <class P>
void VerifyAll(std::span<const VerifyTask> tasks) {
  for (const VerifyTask& task : tasks) {
    *task.valid = SchemeOf<P>::Verify(
        static_cast<const PublicKey<P>&>(*task.key),
        MuOf(*task.key, *task.message), {task.signature, task.signature_size});
  }
}

// Room for `count` vectors of k + l polynomials, and for small frames. A test
// checks that it suffices.
template <class P>
constexpr size_t StackFor(size_t count) {
  return count * sizeof(Vector<P::kK + P::kL>) + size_t{16} * 1024;
}

}  // namespace
}  // namespace experimental

constinit const std::array<SchemeKernels, 8> kDilithium2017Kernels =
    experimental::ParameterSets::Map([]<class P>(P /*set*/) {
      return SchemeKernels{
          .verifying_key_size = sizeof(experimental::PublicKey<P>),
          .signing_key_size = sizeof(experimental::PublicKey<P>),
          .secret_size = sizeof(experimental::Secret<P>),
          .key_stack_size = experimental::StackFor<P>(4),
          .sign_stack_size = experimental::StackFor<P>(11),
          .parse = experimental::ParsePublicKey<P>,
          .generate = experimental::GenerateKey<P>,
          .import = nullptr,
          .mu_input = experimental::MuInput,
          .sign = experimental::SignAll<P>,
          .verify = experimental::VerifyAll<P>,
      };
    });

}  // namespace pqsign::internal
