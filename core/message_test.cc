#include "core/message.h"

#include <cstddef>
#include <cstdint>
#include <string>

#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/keys.h"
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
            1000);
  EXPECT_EQ(Backend::Find("Portable").value().name(), "portable");
  EXPECT_EQ(Backend::Find("AUTO").value().name(), Backend::Fastest().name());
  EXPECT_THAT(Backend::Find("neon").status().message(), HasSubstr("avx2"));
}

using MessageTest = VariantTest;

TEST_P(MessageTest, AStreamedMuSignsTheSameMessage) {
  const SigningKey key = KeyFromSeed(Random(32));
  const std::string context = Random(17);
  MuHasher hasher = *MuHasher::Create(key.verifying_key(), AsBytes(context));
  std::string text;
  for (int pieces = 0; pieces < 12; ++pieces) {
    const Mu mu = hasher.Finish();
    EXPECT_TRUE(Verify(key.verifying_key(),
                       *Message::Pure(AsBytes(text), AsBytes(context)),
                       AsBytes(*Sign(key, *Message::ExternalMu(mu)))));
    const std::string piece = Random(random_() % 300);
    hasher.Update(AsBytes(piece));
    text += piece;
  }
  EXPECT_FALSE(MuHasher::Create(key.verifying_key(), Zeros(256)).ok());
}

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

PQSIGN_TEST_ALL_VARIANTS(MessageTest);

}  // namespace
}  // namespace pqsign
