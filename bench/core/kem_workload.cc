#include "bench/core/kem_workload.h"

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "bench/core/worker.h"
#include "core/kem.h"
#include "core/secret.h"

namespace pqsign::bench {
namespace {

using SharedSecret = std::array<uint8_t, 32>;

constexpr size_t kFirstSample = 3;

template <class Function>
std::chrono::nanoseconds Timed(size_t count, Function function) {
  const auto start = std::chrono::steady_clock::now();
  for (size_t i = 0; i < count; ++i) function(i);
  return std::chrono::steady_clock::now() - start;
}

void Check(const DecapsulationKey& key, ByteView ciphertext,
           ByteView expected) {
  SharedSecret secret;
  CHECK_OK(Decapsulate(key, ciphertext, secret));
  CHECK(AsText(secret) == AsText(expected)) << "another secret";
}

}  // namespace

KemWorkload::KemWorkload(const std::string& folder, const Algorithm& algorithm,
                         Backend backend)
    : fields_(ReadFields(folder + "/" + std::string(algorithm.name))),
      public_key_(
          EncapsulationKey::Parse(algorithm, AsBytes(fields_.at(1)), backend)
              .value()),
      private_key_(DecapsulationKey::FromSeed(algorithm, AsBytes(fields_[0]),
                                              storage_, backend)
                       .value()) {}

std::chrono::nanoseconds KemWorkload::Time(const std::string& operation,
                                           size_t count) const {
  const Algorithm& algorithm = public_key_.algorithm();
  std::vector<uint8_t> ciphertext(algorithm.ciphertext_size);
  SharedSecret secret;
  if (operation == "encapsulate") {
    const auto elapsed = Timed(count, [&](size_t) {
      CHECK_OK(Encapsulate(public_key_, ciphertext, secret));
    });
    Check(private_key_, ciphertext, secret);
    return elapsed;
  }
  if (operation == "decapsulate") {
    return Timed(count, [&](size_t i) {
      const size_t at = kFirstSample + 2 * i % (fields_.size() - kFirstSample);
      Check(private_key_, AsBytes(fields_[at]), AsBytes(fields_[at + 1]));
    });
  }
  CHECK_EQ(operation, "keygen");
  std::array<uint8_t, DecapsulationKey::kStorageSize> storage;
  std::optional<DecapsulationKey> key;
  const auto elapsed = Timed(count, [&](size_t) {
    std::array<uint8_t, 64> seed;
    FillRandom(seed);
    key.reset();
    key = DecapsulationKey::FromSeed(algorithm, seed, storage,
                                     public_key_.backend())
              .value();
    Wipe(seed);
  });
  CHECK_OK(PairwiseTest(key.value()));
  return elapsed;
}

}  // namespace pqsign::bench
