// What `./run bench papers` measures, each as a call that needs no arguments.

#ifndef PQSIGN_BENCH_PAPERS_OPERATIONS_H_
#define PQSIGN_BENCH_PAPERS_OPERATIONS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "core/algorithm.h"
#include "core/backend.h"

namespace pqsign::bench {

// The length that the TurboSHAKE study signs.
inline constexpr std::array<uint8_t, 59> kMessage = {};

struct Operation {
  std::function<void()> run;  // Aborts on a wrong result.
  size_t key_memory = 0;      // Bytes that its key holds off the stack.
};

using Operations = std::map<std::string, Operation>;

// Through the public API. The papers' code expands the matrix in every call,
// and so do "keygen", "sign-cold", "verify-cold", "encapsulate-cold" and
// "decapsulate-cold", which start from a seed or an encoded public key. "sign"
// and "verify" have a resident key.
Operations OperationsOf(const Algorithm& algorithm, Backend backend);

// BoringSSL's "sign" and "verify", for "Ed25519", "ECDSA-P256", "ECDSA-P384" or
// "ECDSA-P521".
Operations ClassicalOperations(std::string_view name);

}  // namespace pqsign::bench

#endif  // PQSIGN_BENCH_PAPERS_OPERATIONS_H_
