#include "core/algorithm.h"

#include <cstddef>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/internal/names.h"
#include "core/internal/parameters.h"
#include "core/internal/schemes.h"

namespace pqsign {
namespace {

constexpr auto kAlgorithms = [] {
  size_t index = 0;
  return internal::AllSchemes::Map([&index]<class S>(S /*scheme*/) {
    return Algorithm{.name = S::kName,
                     .oid = S::kOid,
                     .seed_size = internal::kSeedSize,
                     .public_key_size = S::kPublicKeySize,
                     .private_key_size = S::kPrivateKeySize,
                     .signature_size = S::kSignatureSize,
                     .mean_attempts = S::kMeanAttempts,
                     .index = index++};
  });
}();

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
