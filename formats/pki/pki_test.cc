// Seeded damage to each format: nothing crashes, and nothing altered passes.
// tests/e2e has the comparisons with other implementations.

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/time/clock.h"
#include "core/algorithm.h"
#include "core/keys.h"
#include "core/signature.h"
#include "formats/pki/chain.h"
#include "formats/pki/cms.h"
#include "formats/pki/crl.h"
#include "formats/pki/dates.h"
#include "formats/pki/issuance.h"
#include "formats/pki/jose.h"
#include "formats/pki/names.h"
#include "formats/pki/request.h"
#include "formats/public_key.h"
#include "gtest/gtest.h"

namespace pqsign::pki {
namespace {

class DamageTest : public testing::Test {
 protected:
  // `check` must pass the original, and fail it after any one change.
  void ExpectOnlyOriginalPasses(const std::string& original, auto check) {
    ASSERT_EQ(check(original), absl::OkStatus());
    for (size_t i = 0; i < original.size(); ++i) {
      std::string damaged = original;
      damaged[i] = static_cast<char>(damaged[i] ^ (1U << (random_() % 8)));
      EXPECT_FALSE(check(damaged).ok()) << "with a change at " << i;
      EXPECT_FALSE(check(original.substr(0, i)).ok()) << "cut at " << i;
    }
  }

  Holder Named(const char* subject) const {
    return {signer_.public_key_info,
            *EncodeName(subject),
            {{AltName::kDns, "a.test"}, {AltName::kIp, "::1"}}};
  }

  std::mt19937 random_{9881};
  const Algorithm& algorithm_ = **FindAlgorithm("ML-DSA-44");
  std::array<uint8_t, SigningKey::kStorageSize> storage_ = {};
  const SigningKey key_ =
      *SigningKey::FromSeed(algorithm_, std::array<uint8_t, 32>{}, storage_);
  const Signer signer_ = {
      PublicKeyToDer(algorithm_, key_.verifying_key().encoded()),
      AlgorithmIdentifier(algorithm_),
      [this](ByteView message) { return Sign(key_, *Message::Pure(message)); }};
  const Certificate root_ = *Issue(signer_, nullptr, Named("CN=Root"),
                                   {.profile = *FindProfile("root")});
  const Certificate leaf_ = *Issue(signer_, &root_, Named("CN=Leaf"),
                                   {.profile = *FindProfile("code-signing")});
  Trust trust_ = {.roots = {root_}, .crls = {}};
};

TEST_F(DamageTest, Request) {
  ExpectOnlyOriginalPasses(*MakeRequest(signer_, Named("CN=New")),
                           [](const std::string& der) {
                             return ParseRequest(AsBytes(der)).status();
                           });
}

TEST_F(DamageTest, Certificate) {
  ExpectOnlyOriginalPasses(
      leaf_.der, [&](const std::string& der) -> absl::Status {
        ABSL_ASSIGN_OR_RETURN(const auto leaf, Certificate::Parse(der));
        return CheckChain(leaf, {}, trust_, Purpose::kAny);
      });
}

TEST_F(DamageTest, Crl) {
  const absl::Time now = absl::Now();
  ExpectOnlyOriginalPasses(
      *MakeCrl(signer_, root_,
               *ParseRevocations("1 2020-01-01 superseded", now),
               {1, now, now + kDay}),
      [&](const std::string& der) -> absl::Status {
        ABSL_ASSIGN_OR_RETURN(trust_.crls, Crl::ParseAll(AsBytes(der)));
        return CheckChain(leaf_, {}, trust_, Purpose::kAny);
      });
}

TEST_F(DamageTest, Cms) {
  const ByteView content = AsBytes("content");
  ExpectOnlyOriginalPasses(
      *SignDetached(signer_, {leaf_}, absl::Now(),
                    [&](ContentSink sink) { return sink(content); }),
      [&](const std::string& der) -> absl::Status {
        ABSL_ASSIGN_OR_RETURN(
            auto verifier, DetachedVerifier::Create(AsBytes(der), {}, trust_));
        verifier.Update(content);
        return verifier.Finish();
      });
}

TEST_F(DamageTest, Jws) {
  const std::vector<Jwk> keys = *ParseJwks(*EncodeJwks(
      std::array{*DecodePublicKey(AsBytes(signer_.public_key_info))}));
  ExpectOnlyOriginalPasses(
      *SignJws(signer_, AsBytes("payload"), "JWT"),
      [&](const std::string& jws) { return VerifyJws(jws, keys).status(); });
}

TEST(AltNameTest, AZeroByteDoesNotEndAnAddress) {
  EXPECT_FALSE(EncodeAltName({AltName::kIp, {"::1\0x", 5}}).ok());
}

TEST(AltNameTest, HalfOfANameIsRefused) {
  for (const auto kind :
       {AltName::kEmail, AltName::kDns, AltName::kUri, AltName::kIp}) {
    for (const char* text : {"", "alice@", "@", ":", "*."}) {
      EXPECT_FALSE(EncodeAltName({kind, text}).ok()) << text;
    }
  }
  EXPECT_EQ(EncodeAltName({AltName::kEmail, "alice"}).status().message(),
            "\"alice\" is not an ASCII email address");
}

}  // namespace
}  // namespace pqsign::pki
