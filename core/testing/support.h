// What the core's tests share.

#ifndef PQSIGN_CORE_TESTING_SUPPORT_H_
#define PQSIGN_CORE_TESTING_SUPPORT_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "gtest/gtest.h"

namespace pqsign {

inline std::string RandomBytes(std::mt19937_64& random, size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

// Owns the storage of the keys that it makes.
class Keyring {
 public:
  SigningKey::Storage NewStorage() {
    return *storage_.emplace_back(std::make_unique<Storage>());
  }

  SigningKey FromSeed(const Algorithm& algorithm, std::string_view seed,
                      Backend backend) {
    return SigningKey::FromSeed(algorithm, AsBytes(seed), NewStorage(), backend)
        .value();
  }

 private:
  using Storage = std::array<uint8_t, SigningKey::kStorageSize>;
  std::vector<std::unique_ptr<Storage>> storage_;
};

struct Variant {
  const Algorithm* algorithm;
  Backend backend;
};

// A test of each algorithm on each back end that this CPU can run.
class VariantTest : public testing::TestWithParam<Variant> {
 protected:
  static const Algorithm& algorithm() { return *GetParam().algorithm; }
  static Backend backend() { return GetParam().backend; }

  SigningKey KeyFromSeed(std::string_view seed) {
    return keyring_.FromSeed(algorithm(), seed, backend());
  }

  absl::StatusOr<SigningKey> Import(std::string_view private_key) {
    return SigningKey::FromPrivateKey(algorithm(), AsBytes(private_key),
                                      keyring_.NewStorage(), backend());
  }

  static absl::StatusOr<VerifyingKey> Parse(std::string_view public_key) {
    return VerifyingKey::Parse(algorithm(), AsBytes(public_key), backend());
  }

  std::string Random(size_t size) { return RandomBytes(random_, size); }

  Keyring keyring_;
  std::mt19937_64 random_{GetParam().algorithm->index};
};

// Those of the algorithms whose names start with `prefix`, in `family`.
inline std::vector<Variant> AllVariants(
    std::string_view prefix = "",
    Algorithm::Family family = Algorithm::Family::kDilithium) {
  std::vector<Variant> variants;
  for (const Algorithm& algorithm : Algorithms()) {
    if (algorithm.family != family || !algorithm.name.starts_with(prefix)) {
      continue;
    }
    for (const Backend backend : Backend::Supported()) {
      variants.push_back({&algorithm, backend});
    }
  }
  return variants;
}

inline std::string VariantName(const testing::TestParamInfo<Variant>& info) {
  return absl::StrCat(
      absl::StrReplaceAll(info.param.algorithm->name, {{"-", "_"}}), "_",
      info.param.backend.name());
}

// The further arguments are those of AllVariants.
#define PQSIGN_TEST_ALL_VARIANTS(suite, ...) \
  INSTANTIATE_TEST_SUITE_P(                  \
      , suite, testing::ValuesIn(AllVariants(__VA_ARGS__)), VariantName)

}  // namespace pqsign

#endif  // PQSIGN_CORE_TESTING_SUPPORT_H_
