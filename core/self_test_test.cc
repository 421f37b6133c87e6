#include "core/self_test.h"

#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/internal/known_answers.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/signature.h"
#include "core/testing/support.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace pqsign {
namespace {

using testing::HasSubstr;

class SelfTest : public VariantTest {
 protected:
  const internal::KnownAnswer answer_ =
      internal::kKnownAnswers.at(algorithm().index_in_family);
};

TEST(KnownAnswerTest, PassesOnEveryBackEnd) {
  for (const Backend backend : Backend::Supported()) {
    EXPECT_EQ(KnownAnswerTest(backend), absl::OkStatus());
  }
}

TEST_P(SelfTest, ANewKeyPasses) {
  EXPECT_EQ(PairwiseTest(KeyFromSeed(Random(32))), absl::OkStatus());
}

TEST_P(SelfTest, NoticesAWrongAnswer) {
  const auto check = [](const internal::KnownAnswer& answer) {
    return internal::CheckKnownAnswer(algorithm(), answer, backend())
        .ToString();
  };
  EXPECT_THAT(check({answer_.message, answer_.signature, answer_.signature}),
              HasSubstr("wrong public key"));
  EXPECT_THAT(check({"other", answer_.public_key, answer_.signature}),
              HasSubstr("wrong signature"));
}

using MlDsaSelfTest = SelfTest;

TEST_P(MlDsaSelfTest, TakesTheRejectionPaths) {
  const SigningKey key = KeyFromSeed(internal::kKnownAnswerSeed);
  std::string signature(algorithm().signature_size, '\0');
  SignJob job = {&key, *Message::Pure(AsBytes(answer_.message)),
                 Randomness::Deterministic(), AsMutableBytes(signature)};
  SignBatch({&job, 1});
  for (const Rejection check :
       {Rejection::kR0, Rejection::kZ, Rejection::kHint}) {
    EXPECT_GT(job.report.rejections[static_cast<size_t>(check)], 0);
  }
}

TEST_P(SelfTest, ThePairwiseTestNoticesADamagedSecret) {
  const SigningKey::Storage storage = keyring_.NewStorage();
  const SigningKey key =
      SigningKey::FromSeed(algorithm(), AsBytes(Random(32)), storage, backend())
          .value();
  storage[100] = storage[100] == 0 ? 1 : 0;  // In s1.
  EXPECT_THAT(PairwiseTest(key).message(), HasSubstr("did not verify"));
}

PQSIGN_TEST_ALL_VARIANTS(SelfTest);
PQSIGN_TEST_ALL_VARIANTS(MlDsaSelfTest, "ML-DSA");

}  // namespace
}  // namespace pqsign
