// Signatures, ciphertexts and raw keys into the core, for each algorithm. Every
// back end gets each input, and all must agree.

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "core/kem/test_support.h"
#include "core/message.h"
#include "core/signature.h"
#include "tests/fuzz/keys.h"
#include "tests/fuzz/target.h"

namespace pqsign::fuzz {
namespace {

constexpr std::string_view kMessage = "message";

// What `run` gives for each of `variants`, which must be the same for all.
auto Agreed(const auto& variants, auto run) {
  auto first = run(variants.front());
  for (size_t i = 1; i < variants.size(); ++i) {
    CHECK(run(variants[i]) == first) << "back end " << i << " disagrees";
  }
  return first;
}

std::shared_ptr<const std::deque<FixedKey>> OnEachBackend(
    const Algorithm& algorithm) {
  auto keys = std::make_shared<std::deque<FixedKey>>();
  for (const Backend backend : Backend::Supported()) {
    keys->emplace_back(algorithm, backend);
  }
  return keys;
}

bool Verifies(const VerifyingKey& key, std::string_view signature) {
  return Verify(key, *Message::Pure(AsBytes(kMessage)), AsBytes(signature));
}

void AddSignatureScheme(const Algorithm& algorithm, std::vector<Parser>& out) {
  const auto keys = OnEachBackend(algorithm);
  const std::string genuine = keys->front().Sign(kMessage);
  const std::string public_key(AsText(keys->front()->public_key()));

  const auto signature = [=, &algorithm](std::string_view input) {
    const bool valid = Agreed(*keys, [&](const FixedKey& key) {
      return Verifies(key->signing_key().verifying_key(), input);
    });
    // Otherwise the corpus holds the good signatures of earlier runs.
    if (algorithm.can_be_deterministic) CHECK_EQ(valid, input == genuine);
    return valid;
  };
  out.push_back(
      {absl::StrCat(algorithm.name, "-signature"), {genuine}, signature});

  const auto key = [=, &algorithm](std::string_view input) {
    return Agreed(Backend::Supported(), [&](Backend backend) {
      const auto key = VerifyingKey::Parse(algorithm, AsBytes(input), backend);
      if (!Accepted(key)) return false;
      CHECK(AsText(key->encoded()) == input);
      CHECK_EQ(Verifies(*key, genuine), input == public_key);
      return true;
    });
  };
  out.push_back({absl::StrCat(algorithm.name, "-public"), {public_key}, key});
}

Encapsulation EncapsulateTo(const EncapsulationKey& key) {
  return EncapsulateWith(key, std::string(key.randomness_size(), 'r'));
}

void AddKem(const Algorithm& algorithm, std::vector<Parser>& out) {
  const auto keys = OnEachBackend(algorithm);
  const Encapsulation genuine =
      EncapsulateTo(keys->front()->decapsulation_key().encapsulation_key());

  const auto ciphertext = [=](std::string_view input) {
    const auto secret = Agreed(*keys, [&](const FixedKey& key) {
      return SharedSecret(key->decapsulation_key(), input);
    });
    if (!Accepted(secret)) return false;
    CHECK_EQ(*secret == genuine.shared_secret, input == genuine.ciphertext);
    return true;
  };
  out.push_back({absl::StrCat(algorithm.name, "-ciphertext"),
                 {genuine.ciphertext},
                 ciphertext});

  const auto key = [&algorithm](std::string_view input) {
    return !Agreed(Backend::Supported(), [&](Backend backend) -> std::string {
              const auto key =
                  EncapsulationKey::Parse(algorithm, AsBytes(input), backend);
              if (!Accepted(key)) return "";
              const Encapsulation made = EncapsulateTo(*key);
              return made.ciphertext + made.shared_secret;
            }).empty();
  };
  out.push_back({absl::StrCat(algorithm.name, "-public"),
                 {std::string(AsText(keys->front()->public_key()))},
                 key});
}

// A private key that is taken must work.
Parser PrivateKey(const Algorithm& algorithm, std::string seed) {
  const auto accepts = [&algorithm](std::string_view input) {
    return Agreed(Backend::Supported(), [&](Backend backend) {
      std::array<uint8_t, SigningKey::kStorageSize> storage;
      const auto key = KeyPair::Expand(algorithm, {.long_form = AsBytes(input)},
                                       storage, backend);
      if (!Accepted(key)) return false;
      CHECK_OK(key->Test());
      return true;
    });
  };
  return {absl::StrCat(algorithm.name, "-private"), {std::move(seed)}, accepts};
}

std::vector<Parser> Parsers() {
  std::vector<Parser> parsers;
  for (const Algorithm& algorithm : Algorithms()) {
    if (algorithm.kind == Algorithm::Kind::kKem) {
      AddKem(algorithm, parsers);
    } else {
      AddSignatureScheme(algorithm, parsers);
    }
  }
  for (const char* name :
       {"ML-DSA-44", "ML-DSA-65", "ML-DSA-87", "ML-KEM-768"}) {
    parsers.push_back(
        PrivateKey(Named(name), FixedKey(Named(name)).LongForm()));
  }
  return parsers;
}

const Target kTarget("core", Parsers);

}  // namespace
}  // namespace pqsign::fuzz
