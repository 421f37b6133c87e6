// Dilithium 3.1 and Dilithium-AES against the designers' known answers, and
// TurboSHAKE against those of RFC 9861.

#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/shake.h"
#include "core/signature.h"
#include "core/testing/reference.h"
#include "core/testing/support.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "tests/conformance/nist_drbg.h"
#include "tests/conformance/vectors.h"

namespace pqsign {
namespace {

std::string Line(std::string_view field, std::string_view bytes) {
  return absl::StrCat(
      field, " = ", absl::AsciiStrToUpper(absl::BytesToHexString(bytes)), "\n");
}

class Round3Vectors : public VariantTest {
 protected:
  // Writes all 100 cases as the designers' generator does, and compares hashes.
  void Check(bool randomized) {
    PQSIGN_SKIP_WITHOUT_VECTORS();
    std::string master_seed(48, '\0');
    std::iota(master_seed.begin(), master_seed.end(), 0);
    NistDrbg master(master_seed);
    std::string file = absl::StrCat("# ", algorithm().name, "\n\n");
    for (size_t count = 0; count < 100; ++count) {
      const std::string seed = master.Draw(48);
      const std::string message = master.Draw(33 * (count + 1));
      absl::StrAppend(&file, "count = ", count, "\n", Line("seed", seed),
                      "mlen = ", message.size(), "\n", Line("msg", message),
                      Case(NistDrbg(seed), message, randomized), "\n");
    }
    std::array<uint8_t, SHA256_DIGEST_LENGTH> hash;
    SHA256(AsBytes(file).data(), file.size(), hash.data());
    const std::string name =
        absl::StrCat(algorithm().name, randomized ? "-randomized" : "");
    EXPECT_EQ(absl::BytesToHexString(AsText(hash)),
              ReadVectors("round3/hashes.json")
                  .at(name)
                  .value("sha256_complete_file", ""));
  }

 private:
  std::string Case(NistDrbg drbg, const std::string& text, bool randomized) {
    const std::string seed = drbg.Draw(32);
    const SigningKey key = KeyFromSeed(seed);
    // The core exports no key, so the long form is the reference's.
    const std::string private_key =
        reference::Scheme(algorithm().name).GenerateKey(seed).private_key;
    EXPECT_TRUE(key.HasPrivateKey(AsBytes(private_key)));

    std::array<uint8_t, 64> mask_seed;
    std::ranges::copy(drbg.Draw(64), mask_seed.begin());
    const Message message = *Message::Pure(AsBytes(text));
    const std::string signature =
        Sign(key, message,
             randomized ? Randomness::Round3MaskSeedForTesting(mask_seed)
                        : Randomness::Deterministic())
            .value();
    const std::string_view public_key = AsText(key.verifying_key().encoded());
    EXPECT_TRUE(Verify(Parse(public_key).value(), message, AsBytes(signature)));
    return absl::StrCat(Line("pk", public_key), Line("sk", private_key),
                        "smlen = ", signature.size() + text.size(), "\n",
                        Line("sm", signature + text));
  }
};

TEST_P(Round3Vectors, Deterministic) { Check(/*randomized=*/false); }
TEST_P(Round3Vectors, Randomized) { Check(/*randomized=*/true); }

INSTANTIATE_TEST_SUITE_P(, Round3Vectors, testing::ValuesIn([] {
                           auto variants = AllVariants("Dilithium");
                           std::erase_if(variants, [](const Variant& variant) {
                             return variant.algorithm->name.ends_with("SHAKE");
                           });
                           return variants;
                         }()),
                         VariantName);

TEST(TurboShakeVectors, WithOurDomainByte) {
  PQSIGN_SKIP_WITHOUT_VECTORS();
  int count = 0;
  for (const nlohmann::json& test : ReadVectors("turboshake/turboshake.json")) {
    if (test.at("domain") != "1f") continue;
    std::string message = Hex(test, "msg");
    for (size_t i = 0; i < test.value("msg_ptn_len", size_t{0}); ++i) {
      message += static_cast<char>(i % 251);
    }
    for (const Backend backend : Backend::Supported()) {
      std::string output(test.at("out_len"), '\0');
      (test.at("alg") == "TurboSHAKE128" ? Shake::TurboShake128(backend)
                                         : Shake::TurboShake256(backend))
          .Absorb(AsBytes(message))
          .Squeeze(AsMutableBytes(output));
      EXPECT_EQ(output.substr(test.at("out_offset")), Hex(test, "out"));
    }
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace pqsign
