// What no sound daemon can show: that a wrong answer is caught.

#include "client/load/workload.h"

#include <array>
#include <cstdint>
#include <random>
#include <string>

#include "absl/strings/str_cat.h"
#include "client/load/settings.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/signature.h"
#include "gtest/gtest.h"

namespace pqsign::load {
namespace {

TEST(WorkloadTest, CatchesASignatureOfAnotherItem) {
  std::array<uint8_t, SigningKey::kStorageSize> storage;
  const auto key = SigningKey::FromSeed(DefaultAlgorithm(),
                                        std::array<uint8_t, 32>{}, storage);
  v1::Key listed;
  listed.set_algorithm(DefaultAlgorithm().name);
  listed.set_public_key(AsText(key->verifying_key().encoded()));
  Settings settings;
  settings.check_percent = 100;
  const Workload workload(settings, {listed});

  v1::SignRequest request;
  workload.Fill(7, request);
  v1::SignResponse answer;
  answer.set_signature(*Sign(*key, *Message::Pure(AsBytes(request.message()))));
  Counts counts;
  workload.Judge(7, answer, counts);
  EXPECT_EQ(counts.items_ok, 1);
  EXPECT_EQ(counts.wrong, 0);
  workload.Judge(8, answer, counts);
  EXPECT_EQ(counts.items_ok, 1);
  EXPECT_EQ(counts.wrong, 1);
}

TEST(WorkloadTest, CatchesAGoodSignatureCalledInvalid) {
  Counts counts;
  Workload::Judge(0, v1::VerifyResponse(), counts);
  EXPECT_EQ(counts.items_ok, 0);
  EXPECT_EQ(counts.wrong, 1);
}

TEST(WorkloadTest, AnyStretchOfCallsFollowsTheMix) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    Settings settings;
    settings.mix = *ParseMix(absl::StrCat("sign=", random() % 5, ", Verify,",
                                          "keygen=", random() % 5));
    const Workload workload(settings, {});
    const uint64_t first = random();
    PerOperation<int> calls = {};
    for (int i = 0; i < 1000; ++i) ++calls[workload.OperationOf(first + i)];
    for (const Operation operation : kOperations) {
      const double share = settings.mix[operation];
      EXPECT_NEAR(calls[operation], 1000 * share, share == 0 ? 0 : 5);
    }
  }
}

}  // namespace
}  // namespace pqsign::load
