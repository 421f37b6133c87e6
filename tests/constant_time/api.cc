// Generates, imports, compares and signs with tainted composite keys, through
// the public API. That covers the code above the kernels.
//
//   api [branch|address]

#include <array>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "core/signature.h"
#include "tests/constant_time/taint.h"

namespace pqsign {
namespace {

void Check(const Algorithm& algorithm, std::string_view leak) {
  std::array<uint8_t, SigningKey::kStorageSize> storage;
  const std::string seed(algorithm.seed_size, 's');
  Taint(seed.data(), seed.size());
  const SigningKey key =
      SigningKey::FromSeed(algorithm, AsBytes(seed), storage).value();
  Leak(leak, &storage[storage.size() - 50]);  // In the classical secret.
  Require(Verify(key.verifying_key(), {}, AsBytes(Sign(key, {}).value())),
          "verify");
  // With Ed25519, the private key is the seed.
  Require(key.HasPrivateKey(AsBytes(seed)) ==
              (algorithm.private_key_size == seed.size()),
          "compare");
  std::printf("checked %s\n", std::string(algorithm.name).c_str());
}

}  // namespace
}  // namespace pqsign

int main(int argc, char** argv) {
  for (const pqsign::Algorithm& algorithm : pqsign::Algorithms()) {
    if (algorithm.family == pqsign::Algorithm::Family::kComposite) {
      pqsign::Check(algorithm, argc > 1 ? argv[1] : "");
    }
  }
}
