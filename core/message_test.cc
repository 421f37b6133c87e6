#include "core/message.h"

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "core/message_hasher.h"
#include "core/signature.h"
#include "core/testing/support.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace pqsign {
namespace {

using testing::HasSubstr;

ByteView Zeros(size_t size) {
  static constexpr uint8_t kZeros[300] = {};
  return {kZeros, size};
}

TEST(Message, NamesWhatIsWrong) {
  EXPECT_TRUE(Message::Pure({}, Zeros(255)).ok());
  EXPECT_EQ(Message::Pure({}, Zeros(256)).status().message(),
            "the context must be at most 255 bytes, not 256");
  EXPECT_FALSE(Message::Prehashed("SHA2-256", Zeros(32), Zeros(256)).ok());
  EXPECT_TRUE(Message::Prehashed("sha2-512/224", Zeros(28)).ok());
  EXPECT_EQ(Message::Prehashed("sha3-384", Zeros(32)).status().message(),
            "the SHA3-384 digest must be 48 bytes, not 32");
  EXPECT_THAT(Message::Prehashed("md5\n", Zeros(16)).status().message(),
              HasSubstr("unknown hash \"md5\\n\"; choose from SHA2-224, "));
  EXPECT_EQ(Message::ExternalMu(Zeros(63)).status().message(),
            "the external mu must be 64 bytes, not 63");
}

TEST(Names, IgnoreLetterCase) {
  EXPECT_EQ(FindAlgorithm("ml-dsa-65").value(), &DefaultAlgorithm());
  EXPECT_LT(FindAlgorithm(std::string(1 << 20, 'x')).status().message().size(),
            2000);
  EXPECT_EQ(Backend::Find("Portable").value().name(), "portable");
  EXPECT_EQ(Backend::Find("AUTO").value().name(), Backend::Fastest().name());
  EXPECT_THAT(Backend::Find("neon").status().message(), HasSubstr("avx2"));
}

TEST(Message, WhatAnAlgorithmLacksIsRefused) {
  Keyring keyring;
  const auto refusal = [&](std::string_view name, const Message& message) {
    const Algorithm& algorithm = **FindAlgorithm(name);
    const SigningKey key = keyring.FromSeed(
        algorithm, AsText(Zeros(algorithm.seed_size)), Backend::Fastest());
    // It would verify, if the context or the hash were dropped.
    const std::string plain = *Sign(key, *Message::Pure(message.body()));
    VerifyJob job = {&key.verifying_key(), message, AsBytes(plain)};
    VerifyBatch({&job, 1});
    EXPECT_FALSE(job.valid);
    EXPECT_EQ(Sign(key, message).status(), job.status);
    return std::string(job.status.message());
  };
  const Message with_context = *Message::Pure({}, Zeros(1));
  const Message digest = *Message::Prehashed("SHA3-512", Zeros(64));
  EXPECT_EQ(refusal("Dilithium3", with_context), "Dilithium3 takes no context");
  EXPECT_THAT(refusal("DilithiumG-weak", with_context),
              HasSubstr("no context"));
  EXPECT_THAT(refusal("Dilithium2-AES", digest), HasSubstr("no pre-hashed"));
  EXPECT_THAT(refusal("MLDSA65-Ed25519-SHA512", digest),
              HasSubstr("takes only a SHA2-512 digest"));
  EXPECT_THAT(
      refusal("MLDSA65-Ed25519-SHA512", *Message::ExternalMu(Zeros(64))),
      HasSubstr("takes no mu"));
  EXPECT_THAT(
      VerifyingKey::Parse(**FindAlgorithm("X-Wing"), {}).status().message(),
      HasSubstr("does not sign"));
}

TEST(MessageHasher, StandsForTheMessageInEveryAlgorithm) {
  std::mt19937_64 random(1);
  Keyring keyring;
  for (const Algorithm& algorithm : Algorithms()) {
    if (algorithm.kind != Algorithm::Kind::kSignature) continue;
    SCOPED_TRACE(algorithm.name);
    const SigningKey key =
        keyring.FromSeed(algorithm, RandomBytes(random, algorithm.seed_size),
                         Backend::Fastest());
    const VerifyingKey& verifier = key.verifying_key();
    const ByteView context = Zeros(algorithm.takes_context ? 17 : 0);
    MessageHasher hasher = MessageHasher::Create(verifier, context).value();
    std::string text;
    for (int pieces = 0; pieces < 4; ++pieces) {
      const Message whole = *Message::Pure(AsBytes(text), context);
      const Message short_form = hasher.Finish();
      EXPECT_TRUE(
          Verify(verifier, whole, AsBytes(Sign(key, short_form).value())));
      EXPECT_TRUE(
          Verify(verifier, short_form, AsBytes(Sign(key, whole).value())));
      const std::string piece = RandomBytes(random, random() % 300);
      hasher.Update(AsBytes(piece));
      text += piece;
    }
    EXPECT_FALSE(MessageHasher::Create(verifier, Zeros(256)).ok());
    EXPECT_EQ(MessageHasher::Create(verifier, Zeros(1)).ok(),
              algorithm.takes_context);
  }
}

using MessageTest = VariantTest;

TEST_P(MessageTest, NoFramingPassesForAnother) {
  const SigningKey key = KeyFromSeed(Random(32));
  const Message messages[] = {*Message::Pure(Zeros(64)),
                              *Message::Pure(Zeros(63), Zeros(1)),
                              *Message::Prehashed("SHA2-512", Zeros(64)),
                              *Message::Prehashed("SHA3-512", Zeros(64)),
                              *Message::ExternalMu(Zeros(64))};
  for (const Message& signed_message : messages) {
    const std::string signature = Sign(key, signed_message).value();
    for (const Message& message : messages) {
      EXPECT_EQ(Verify(key.verifying_key(), message, AsBytes(signature)),
                &message == &signed_message);
    }
  }
}

PQSIGN_TEST_ALL_VARIANTS(MessageTest, "ML-DSA");

}  // namespace
}  // namespace pqsign
