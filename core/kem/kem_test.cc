#include "core/kem.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/kem/known_answers.h"
#include "core/kem/test_support.h"
#include "core/testing/painted_stack.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace pqsign {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::Not;

void ExpectRefusal(const absl::Status& status, const std::string& cause) {
  EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument);
  EXPECT_THAT(status.message(), HasSubstr(cause));
}

std::string Flipped(std::string bytes, size_t bit) {
  bytes.at(bit / 8) ^= static_cast<char>(1 << bit % 8);
  return bytes;
}

// Sets the twelve bits that start at byte `offset`.
std::string WithCoefficient(std::string bytes, size_t offset, int value) {
  bytes[offset] = static_cast<char>(value);
  bytes[offset + 1] =
      static_cast<char>((bytes[offset + 1] & 0xF0) | value >> 8);
  return bytes;
}

class KemTest : public KemVariantTest {
 protected:
  const std::string seed_ = Random(algorithm().seed_size);
  const DecapsulationKey::Storage storage_ = keyring_.NewStorage();
  const DecapsulationKey key_ =
      DecapsulationKey::FromSeed(algorithm(), AsBytes(seed_), storage_,
                                 backend())
          .value();
  const EncapsulationKey& public_key_ = key_.encapsulation_key();
  const std::string encoded_{AsText(public_key_.encoded())};
  const std::string randomness_ = Random(public_key_.randomness_size());
  const Encapsulation made_ = EncapsulateWith(public_key_, randomness_);
};

TEST_P(KemTest, EachEncapsulationIsNewAndIsRecovered) {
  std::set<std::string> secrets;
  for (int i = 0; i < 20; ++i) {
    Encapsulation made = made_;
    ASSERT_TRUE(Encapsulate(public_key_, AsMutableBytes(made.ciphertext),
                            AsMutableBytes(made.shared_secret))
                    .ok());
    EXPECT_EQ(SharedSecret(key_, made.ciphertext).value(), made.shared_secret);
    EXPECT_TRUE(secrets.insert(made.shared_secret).second);
  }
}

// About one matrix element in 120 needs a fourth block of its stream.
TEST_P(KemTest, AgreesWithThePortableBackEnd) {
  for (int i = 0; i < 100; ++i) {
    const std::string seed = Random(seed_.size());
    const std::string randomness = Random(randomness_.size());
    const std::string forged = Random(algorithm().ciphertext_size);
    const DecapsulationKey key = FromSeed(seed).value();
    const DecapsulationKey other =
        DecapsulationKey::FromSeed(algorithm(), AsBytes(seed),
                                   keyring_.NewStorage(),
                                   Backend::Supported().front())
            .value();
    const std::string_view encoded =
        AsText(other.encapsulation_key().encoded());
    ASSERT_EQ(AsText(key.encapsulation_key().encoded()), encoded);
    const Encapsulation made = EncapsulateWith(*ParseKey(encoded), randomness);
    ASSERT_EQ(
        made.ciphertext,
        EncapsulateWith(other.encapsulation_key(), randomness).ciphertext);
    ASSERT_EQ(*SharedSecret(other, made.ciphertext), made.shared_secret);
    ASSERT_EQ(*SharedSecret(key, forged), *SharedSecret(other, forged));
  }
}

TEST_P(KemTest, DamageToAnyByteGivesANewSecret) {
  std::set<std::string> secrets = {made_.shared_secret};
  for (size_t i = 0; i < made_.ciphertext.size(); ++i) {
    const std::string damaged = Flipped(made_.ciphertext, 8 * i + i % 8);
    EXPECT_TRUE(secrets.insert(SharedSecret(key_, damaged).value()).second)
        << i;
  }
}

TEST_P(KemTest, RefusesWrongLengths) {
  const auto must_be = [](const char* what, size_t size) {
    return absl::StrCat(what, " must be ", size, " bytes, not ", size + 1);
  };
  ExpectRefusal(FromSeed(seed_ + "x").status(), must_be("seed", seed_.size()));
  ExpectRefusal(ParseKey(encoded_ + "x").status(),
                must_be("public key", encoded_.size()));
  ExpectRefusal(SharedSecret(key_, made_.ciphertext + "x").status(),
                must_be("ciphertext", made_.ciphertext.size()));
  std::string ciphertext = made_.ciphertext;
  std::array<uint8_t, 33> secret = {};
  ExpectRefusal(Decapsulate(key_, AsBytes(ciphertext), secret),
                must_be("shared secret", 32));
  ExpectRefusal(Encapsulate(public_key_, AsMutableBytes(ciphertext), secret),
                must_be("shared secret", 32));
  ExpectRefusal(Encapsulate(public_key_, {}, secret), "ciphertext must be");
  ExpectRefusal(EncapsulateForTesting(public_key_, {}, {}, secret),
                "randomness must be");
  EXPECT_EQ(ciphertext, made_.ciphertext);
  EXPECT_THAT(secret, Each(0));
}

TEST_P(KemTest, OnlyRound3TakesAnUnreducedPublicKey) {
  const size_t packed_size = encoded_.size() / 384 * 384;
  for (size_t offset = 0; offset < packed_size; offset += 21) {
    EXPECT_TRUE(ParseKey(WithCoefficient(encoded_, offset, 3328)).ok());
    const auto key = ParseKey(WithCoefficient(encoded_, offset, 3329));
    if (algorithm().status == Algorithm::Status::kLegacy) {
      EXPECT_TRUE(key.ok());
    } else {
      ExpectRefusal(key.status(), "not below q");
    }
  }
}

TEST_P(KemTest, ImportsAndRecognisesItsLongForm) {
  if (algorithm().private_key_size == 0) {
    ExpectRefusal(FromPrivateKey("").status(), "other than its seed");
    EXPECT_FALSE(key_.HasPrivateKey({}));
    return;
  }
  const std::string form = LongForm(key_, storage_);
  EXPECT_EQ(*SharedSecret(FromPrivateKey(form).value(), made_.ciphertext),
            made_.shared_secret);
  EXPECT_TRUE(key_.HasPrivateKey(AsBytes(form)));
  EXPECT_FALSE(key_.HasPrivateKey(AsBytes(form + "x")));
  for (size_t i = 0; i < form.size(); ++i) {
    EXPECT_FALSE(key_.HasPrivateKey(AsBytes(Flipped(form, 8 * i)))) << i;
  }
  ExpectRefusal(FromPrivateKey(form + "x").status(), "private key must be");
  for (const size_t from_end : {33, 64, 65}) {  // In H(ek), and in rho.
    ExpectRefusal(
        FromPrivateKey(Flipped(form, 8 * (form.size() - from_end))).status(),
        "not the hash of the public key");
  }
  EXPECT_EQ(PairwiseTest(FromPrivateKey(Flipped(form, 0)).value()).code(),
            absl::StatusCode::kInternal);
}

TEST_P(KemTest, UsesUnalignedStorageAndWipesIt) {
  std::array<uint8_t, DecapsulationKey::kStorageSize + 1> bytes;
  bytes.fill(0xFF);
  const DecapsulationKey::Storage storage = std::span(bytes).subspan<1>();
  EXPECT_TRUE(PairwiseTest(*DecapsulationKey::FromSeed(
                               algorithm(), AsBytes(seed_), storage, backend()))
                  .ok());
  EXPECT_THAT(storage, Each(0));
}

TEST_P(KemTest, LeavesNothingOnTheStack) {
  const auto expect_no_trace = [&](const std::function<void()>& call) {
    // Below the API's own frames, all must be wiped but for the wiper's frame.
    constexpr size_t kWiperFrame = 128;
    constexpr size_t kApiFrames = 1024;
    const std::string stack = StackLeftBy(call);
    EXPECT_LT(stack.size(), kCoreStackSize);
    EXPECT_EQ(std::count_if(
                  stack.begin() + kWiperFrame, stack.end() - kApiFrames,
                  [](char byte) { return byte != 0 && byte != kStackPaint; }),
              0);
    for (const std::string& secret :
         {seed_, randomness_, made_.shared_secret}) {
      EXPECT_THAT(stack, Not(HasSubstr(secret.substr(0, 8))));
    }
  };
  Encapsulation out = made_;
  const MutableByteView secret = AsMutableBytes(out.shared_secret);
  expect_no_trace([&] { EXPECT_TRUE(FromSeed(seed_).ok()); });
  expect_no_trace([&] {
    EXPECT_TRUE(EncapsulateForTesting(public_key_, AsBytes(randomness_),
                                      AsMutableBytes(out.ciphertext), secret)
                    .ok());
  });
  expect_no_trace([&] {
    EXPECT_TRUE(Decapsulate(key_, AsBytes(made_.ciphertext), secret).ok());
  });
  if (algorithm().private_key_size == 0) return;
  const std::string form = LongForm(key_, storage_);
  expect_no_trace([&] { EXPECT_TRUE(FromPrivateKey(form).ok()); });
  expect_no_trace([&] { EXPECT_TRUE(key_.HasPrivateKey(AsBytes(form))); });
}

TEST_P(KemTest, TheSelfTestNamesAWrongAnswer) {
  using internal::KemKnownAnswer;
  for (const auto& [field, cause] :
       {std::pair{&KemKnownAnswer::public_key, "wrong public key"},
        std::pair{&KemKnownAnswer::encapsulation, "wrong encapsulation"},
        std::pair{&KemKnownAnswer::rejection, "wrong implicit rejection"}}) {
    KemKnownAnswer answer =
        internal::kKemKnownAnswers[algorithm().index_in_family];
    answer.*field = "00";
    EXPECT_THAT(
        internal::CheckKnownAnswer(algorithm(), answer, backend()).message(),
        HasSubstr(cause));
  }
}

PQSIGN_TEST_KEMS(KemTest, "");

using XWingTest = KemTest;

// The draft has no check for them: ML-KEM's half still protects the secret.
TEST_P(XWingTest, TakesPointsOfSmallOrder) {
  const auto zeroed = [](std::string bytes) {
    return bytes.replace(bytes.size() - 32, 32, 32, '\0');
  };
  EXPECT_NE(SharedSecret(key_, zeroed(made_.ciphertext)).value(),
            made_.shared_secret);
  const Encapsulation made =
      EncapsulateWith(ParseKey(zeroed(encoded_)).value(), randomness_);
  EXPECT_NE(made.shared_secret, made_.shared_secret);
}

PQSIGN_TEST_KEMS(XWingTest, "X-Wing");

TEST(KemSelfTest, PassesOnEveryBackEnd) {
  for (const Backend backend : Backend::Supported()) {
    EXPECT_EQ(KemKnownAnswerTest(backend), absl::OkStatus());
  }
}

TEST(KemKindTest, RefusesASignatureScheme) {
  const Algorithm& algorithm = DefaultAlgorithm();
  std::array<uint8_t, DecapsulationKey::kStorageSize> storage;
  const std::string cause = "ML-DSA-65 is a signature scheme, not a KEM";
  ExpectRefusal(EncapsulationKey::Parse(algorithm, {}).status(), cause);
  ExpectRefusal(DecapsulationKey::FromSeed(algorithm, {}, storage).status(),
                cause);
  ExpectRefusal(
      DecapsulationKey::FromPrivateKey(algorithm, {}, storage).status(), cause);
}

}  // namespace
}  // namespace pqsign
