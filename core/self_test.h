// The checks that a signer runs before it trusts a back end or a key. Both fail
// with Internal, and say which step went wrong.

#ifndef PQSIGN_CORE_SELF_TEST_H_
#define PQSIGN_CORE_SELF_TEST_H_

#include "absl/status/status.h"
#include "core/backend.h"
#include "core/keys.h"

namespace pqsign {

// Known answers for key generation, signing and verifying, for each algorithm
// that signs, except the two of 2017. core/kem.h has the KEMs' tests.
absl::Status KnownAnswerTest(Backend backend);

// Signs with `key`, and verifies with a fresh parse of its encoded public key.
absl::Status PairwiseTest(const SigningKey& key);

}  // namespace pqsign

#endif  // PQSIGN_CORE_SELF_TEST_H_
