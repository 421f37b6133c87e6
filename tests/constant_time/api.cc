// Generates, imports, compares and signs with tainted composite keys, through
// the public API. That covers the code above the kernels.
//
//   api [branch|address|memcmp]

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/composite/schemes.h"
#include "core/keys.h"
#include "core/signature.h"
#include "tests/constant_time/taint.h"

namespace pqsign {
namespace {

std::string Der(char tag, std::string_view content) {
  return absl::StrCat(std::string{tag, static_cast<char>(content.size())},
                      content);
}

// ML-DSA's seed, then Ed25519's seed or an ECPrivateKey. Only the secrets in it
// are tainted.
std::string PrivateKey(const internal::ClassicalScheme& scheme) {
  using namespace std::string_view_literals;
  const std::string seed(32, 's');
  const std::string secret(scheme.secret_size, '\x01');
  Taint(seed.data(), seed.size());
  Taint(secret.data(), secret.size());
  if (!scheme.is_ecdsa()) return seed + secret;
  std::string_view curve = "\x2a\x86\x48\xce\x3d\x03\x01\x07";
  if (scheme.curve == "P-384") curve = "\x2b\x81\x04\x00\x22"sv;
  if (scheme.curve == "P-521") curve = "\x2b\x81\x04\x00\x23"sv;
  return seed + Der(0x30, Der(2, "\x01") + Der(4, secret) +
                              Der('\xa0', Der(6, curve)));
}

// The control for a leak whose branch is in the C library.
[[gnu::noinline]] void LeakByComparing(std::string_view secret) {
  const std::string guess(secret.size(), 'g');
  [[maybe_unused]] const volatile int order =
      std::memcmp(secret.data(), guess.data(), secret.size());
}

void Check(const Algorithm& algorithm, std::string_view leak) {
  std::array<uint8_t, SigningKey::kStorageSize> storage;
  const std::string seed(algorithm.seed_size, 's');
  Taint(seed.data(), seed.size());
  const SigningKey key =
      SigningKey::FromSeed(algorithm, AsBytes(seed), storage).value();
  Leak(leak, &storage[storage.size() - 50]);  // In the classical secret.
  if (leak == "memcmp") LeakByComparing(seed);
  Require(Verify(key.verifying_key(), {}, AsBytes(Sign(key, {}).value())),
          "verify");

  std::array<uint8_t, SigningKey::kStorageSize> other_storage;
  const std::string encoded =
      PrivateKey(internal::CompositeOf(algorithm)->classical);
  const SigningKey imported =
      SigningKey::FromPrivateKey(algorithm, AsBytes(encoded), other_storage)
          .value();
  Require(imported.HasPrivateKey(AsBytes(encoded)), "match");
  Require(!key.HasPrivateKey(AsBytes(encoded)), "mismatch");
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
