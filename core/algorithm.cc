#include "core/algorithm.h"

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/composite/schemes.h"
#include "core/experimental/algorithms.h"
#include "core/internal/names.h"
#include "core/internal/parameters.h"
#include "core/internal/schemes.h"
#include "core/kem/algorithms.h"

namespace pqsign {
namespace {

constexpr auto kDilithiumAlgorithms =
    internal::AllSchemes::Map([]<class S>(S /*scheme*/) {
      return Algorithm{.name = S::kName,
                       .oid = S::kOid,
                       .status = S::kStatus,
                       .seed_size = internal::kSeedSize,
                       .public_key_size = S::kPublicKeySize,
                       .private_key_size = S::kPrivateKeySize,
                       .signature_size = S::kSignatureSize,
                       .takes_context = S::kSeparatesDomains,
                       .takes_mu = true,
                       .takes_any_prehash = S::kSeparatesDomains,
                       .can_be_deterministic = true,
                       .mean_attempts = S::kMeanAttempts,
                       .family = Algorithm::Family::kDilithium};
    });

// Neither half may be used alone, so a composite takes no mu.
constexpr auto kCompositeAlgorithms = [] {
  std::array<Algorithm, internal::kComposites.size()> rows;
  for (size_t i = 0; i < rows.size(); ++i) {
    const internal::Composite& composite = internal::kComposites[i];
    const internal::ClassicalScheme& classical = composite.classical;
    const Algorithm& half = kDilithiumAlgorithms[composite.ml_dsa];
    rows[i] = {
        .name = composite.name(),
        .oid = composite.oid,
        .seed_size = 2 * internal::kSeedSize,
        .public_key_size = half.public_key_size + classical.public_key_size,
        .private_key_size = half.seed_size + classical.private_key_size,
        .bare_in_pkcs8 = true,
        .signature_size = half.signature_size + classical.signature_size,
        .signature_size_varies = classical.is_ecdsa(),
        .takes_context = true,
        .own_prehash = composite.prehash,
        .can_be_deterministic = !classical.is_ecdsa(),
        .mean_attempts = half.mean_attempts,
        .family = Algorithm::Family::kComposite};
  }
  return rows;
}();

template <size_t... kSizes>
constexpr auto Join(const std::array<Algorithm, kSizes>&... families) {
  std::array<Algorithm, (kSizes + ...)> table;
  size_t index = 0;
  for (const std::span<const Algorithm> family :
       {std::span<const Algorithm>(families)...}) {
    for (size_t i = 0; i < family.size(); ++i, ++index) {
      table[index] = family[i];
      table[index].index_in_family = i;
      table[index].index = index;
    }
  }
  return table;
}

constexpr auto kAlgorithms =
    Join(kDilithiumAlgorithms, kCompositeAlgorithms,
         internal::kDilithium2017Algorithms, internal::kKemAlgorithms);

}  // namespace

std::span<const Algorithm> Algorithms() { return kAlgorithms; }

const Algorithm& DefaultAlgorithm() {
  static_assert(kAlgorithms[1].name == "ML-DSA-65");
  return kAlgorithms[1];
}

absl::StatusOr<const Algorithm*> FindAlgorithm(std::string_view name) {
  return internal::FindByName(kAlgorithms, "algorithm", name);
}

}  // namespace pqsign
