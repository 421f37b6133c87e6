// Keys that are the same in every run, so that a saved input stays what it was.

#ifndef PQSIGN_TESTS_FUZZ_KEYS_H_
#define PQSIGN_TESTS_FUZZ_KEYS_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "common/key_pair.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"

namespace pqsign::fuzz {

inline const Algorithm& Named(std::string_view name) {
  return *FindAlgorithm(name).value();
}

inline std::string SeedOf(const Algorithm& algorithm) {
  std::string seed(algorithm.seed_size, 's');
  return seed;
}

class FixedKey {
 public:
  explicit FixedKey(const Algorithm& algorithm,
                    Backend backend = Backend::Fastest());
  FixedKey(const FixedKey&) = delete;
  FixedKey& operator=(const FixedKey&) = delete;

  const KeyPair* operator->() const { return &pair_; }

  // Deterministic, if the algorithm can be.
  std::string Sign(std::string_view message,
                   std::string_view context = "") const;

  // Only for ML-DSA, round-3 Dilithium, ML-KEM and Kyber.
  std::string LongForm() const;

 private:
  const Algorithm& algorithm_;
  std::array<uint8_t, SigningKey::kStorageSize> storage_ = {};
  const KeyPair pair_;
};

}  // namespace pqsign::fuzz

#endif  // PQSIGN_TESTS_FUZZ_KEYS_H_
