// The table of algorithms. Code outside the core reads an algorithm's
// properties here, and never switches on its name.

#ifndef PQSIGN_CORE_ALGORITHM_H_
#define PQSIGN_CORE_ALGORITHM_H_

#include <cstddef>
#include <span>
#include <string_view>

#include "absl/status/statusor.h"

namespace pqsign {

struct Algorithm {
  std::string_view name;
  std::string_view oid;  // Dotted decimal. Names both keys and signatures.
  size_t seed_size;
  size_t public_key_size;
  size_t private_key_size;  // The long form, FIPS 204's skEncode.
  size_t signature_size;
  double mean_attempts;  // Expected signing attempts per signature.
  size_t index;          // This row's place in Algorithms().
};

// The rows live for ever, so their addresses identify them.
std::span<const Algorithm> Algorithms();

// ML-DSA-65.
const Algorithm& DefaultAlgorithm();

// Ignores letter case. Fails with InvalidArgument, listing the known names.
absl::StatusOr<const Algorithm*> FindAlgorithm(std::string_view name);

}  // namespace pqsign

#endif  // PQSIGN_CORE_ALGORITHM_H_
