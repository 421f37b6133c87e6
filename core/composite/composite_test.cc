#include <openssl/mem.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/escaping.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/composite/schemes.h"
#include "core/composite/stack_heap.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/shake.h"
#include "core/signature.h"
#include "core/testing/painted_stack.h"
#include "core/testing/support.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace pqsign {
namespace {

using testing::HasSubstr;
using testing::Not;

class CompositeTest : public VariantTest {
 protected:
  const internal::Composite& composite_ = *internal::CompositeOf(algorithm());
  const Algorithm& half_ = Algorithms()[composite_.ml_dsa];
  const std::string seed_ = Random(64);
  const SigningKey key_ = KeyFromSeed(seed_);
};

TEST_P(CompositeTest, BothHalvesMustVerify) {
  const std::string good = Sign(key_, {}).value();
  const std::string other = Sign(key_, *Message::Pure(AsBytes("x"))).value();
  const size_t cut = half_.signature_size;
  const std::vector<std::string> signatures = {
      good,
      good.substr(0, cut) + other.substr(cut),
      other.substr(0, cut) + good.substr(cut),
      good.substr(0, cut),
      good.substr(cut),
      good.substr(0, good.size() - 1),
      good + '\0',
      ""};
  std::vector<VerifyJob> jobs;
  jobs.reserve(signatures.size());
  for (const std::string& signature : signatures) {
    jobs.push_back({&key_.verifying_key(), {}, AsBytes(signature)});
  }
  VerifyBatch(jobs);
  for (size_t i = 0; i < jobs.size(); ++i)
    EXPECT_EQ(jobs[i].valid, i == 0) << i;

  // Nor is the first half an ML-DSA signature of the message.
  const SigningKey alone =
      keyring_.FromSeed(half_, seed_.substr(0, 32), backend());
  EXPECT_FALSE(Verify(alone.verifying_key(), {}, AsBytes(good).first(cut)));
}

TEST_P(CompositeTest, ABatchMixesItWithItsOwnHalf) {
  const SigningKey plain = keyring_.FromSeed(half_, Random(32), backend());
  std::vector<std::string> texts(11);
  std::vector<std::string> signatures(texts.size());
  std::vector<SignJob> jobs;
  for (size_t i = 0; i < texts.size(); ++i) {
    const SigningKey& key = i % 3 == 0 ? plain : key_;
    texts[i] = Random(i * 20);
    signatures[i].resize(key.algorithm().signature_size);
    jobs.push_back(
        {.key = &key,
         .message = *Message::Pure(AsBytes(texts[i]), AsBytes(texts[i])),
         .signature = AsMutableBytes(signatures[i])});
  }
  SignBatch(jobs);
  for (const SignJob& job : jobs) {
    EXPECT_TRUE(Verify(job.key->verifying_key(), job.message, job.signature));
  }
}

TEST_P(CompositeTest, OnlyEd25519IsDeterministic) {
  const auto first = Sign(key_, {}, Randomness::Deterministic());
  if (composite_.classical.is_ecdsa()) {
    EXPECT_THAT(first.status().message(), HasSubstr("cannot sign determin"));
  } else {
    EXPECT_EQ(first.value(),
              Sign(key_, {}, Randomness::Deterministic()).value());
    EXPECT_TRUE(key_.HasPrivateKey(AsBytes(seed_)));
    EXPECT_FALSE(key_.HasPrivateKey(AsBytes(seed_.substr(0, 32) + Random(32))));
  }
}

TEST_P(CompositeTest, TheClassicalSecretLeavesTheStack) {
  std::string secret = seed_.substr(32);
  if (composite_.classical.is_ecdsa()) {
    Shake::Shake256()
        .Absorb(AsBytes(secret + '\0'))
        .Squeeze(AsMutableBytes(secret));
  }
  const SigningKey::Storage storage = keyring_.NewStorage();
  const SigningKey key =
      SigningKey::FromSeed(algorithm(), AsBytes(seed_), storage).value();
  const std::string needle = secret.substr(8, 8);
  ASSERT_THAT(AsText(storage), HasSubstr(needle));
  for (const std::string& stack :
       {StackLeftBy([&] { KeyFromSeed(seed_); }),
        StackLeftBy([&] { EXPECT_TRUE(Sign(key_, {}).ok()); })}) {
    EXPECT_LT(stack.size(), kCoreStackSize);
    EXPECT_EQ(StackResidue(stack), 0);
    EXPECT_THAT(stack, Not(HasSubstr(needle)));
    EXPECT_THAT(stack,
                Not(HasSubstr(std::string(needle.rbegin(), needle.rend()))));
  }
}

PQSIGN_TEST_ALL_VARIANTS(CompositeTest, "", Algorithm::Family::kComposite);

TEST(Composite, NamesWhatIsWrongWithAnEcdsaKey) {
  const Algorithm& algorithm = **FindAlgorithm("MLDSA44-ECDSA-P256-SHA256");
  Keyring keyring;
  const auto import = [&](char scalar, std::string_view curve) {
    std::string key;
    EXPECT_TRUE(absl::HexStringToBytes(
        absl::StrCat(std::string(64, '0'), "30310201010420",
                     std::string(64, scalar), "a00a0608", curve),
        &key));
    return SigningKey::FromPrivateKey(algorithm, AsBytes(key),
                                      keyring.NewStorage());
  };
  constexpr std::string_view kP256 = "2a8648ce3d030107";
  EXPECT_THAT(import('0', kP256).status().message(), HasSubstr("out of range"));
  EXPECT_THAT(import('f', kP256).status().message(), HasSubstr("out of range"));
  EXPECT_THAT(import('1', "2a8648ce3d030101").status().message(),
              HasSubstr("ECPrivateKey on P-256"));

  std::string encoded(
      AsText(import('1', kP256).value().verifying_key().encoded()));
  EXPECT_TRUE(VerifyingKey::Parse(algorithm, AsBytes(encoded)).ok());
  encoded.back() ^= 1;
  EXPECT_THAT(
      VerifyingKey::Parse(algorithm, AsBytes(encoded)).status().message(),
      HasSubstr("not on its curve"));
}

TEST(StackHeap, HoldsWhatBoringSslAllocatesWhileItServes) {
  internal::StackHeap heap;
  const auto holds = [&heap](void* block) {
    const auto offset =
        reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(&heap);
    OPENSSL_free(block);
    return offset < sizeof(heap);
  };
  EXPECT_TRUE(holds(heap.Serve([] { return OPENSSL_malloc(100); })));
  EXPECT_FALSE(holds(OPENSSL_malloc(100)));
  EXPECT_EQ(heap.Serve([] { return OPENSSL_malloc(5000); }), nullptr);
}

}  // namespace
}  // namespace pqsign
