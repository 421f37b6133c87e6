// What the kernels and the rows state about themselves is true.

#include "core/experimental/kernels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "core/experimental/algorithms.h"
#include "core/internal/kernels.h"
#include "core/testing/painted_stack.h"
#include "gtest/gtest.h"

namespace pqsign::internal {
namespace {

class KernelsTest : public testing::TestWithParam<size_t> {
 protected:
  struct alignas(64) Line {
    uint8_t bytes[64];
  };

  void Generate() {
    kernels_.generate(seed_.data(), memory_.data(), secret_.data());
  }

  const ExpandedKey* key() const {
    return reinterpret_cast<const ExpandedKey*>(memory_.data());
  }

  SignReport Sign(int number) {
    std::array<uint8_t, 32> rnd = {};
    std::memcpy(rnd.data(), &number, sizeof(number));
    std::array<uint8_t, kMuSize> mu;
    SignReport report;
    SignTask task = {};
    task.key = key();
    task.secret = secret_.data();
    task.message = &message_;
    task.rnd = rnd.data();
    task.signature = signature_.data();
    task.mu = mu.data();
    task.report = &report;
    task.signature_size = signature_.size();
    kernels_.sign({&task, 1});
    succeeded_ = task.succeeded;
    size_ = task.signature_size;
    return report;
  }

  bool Verify() const {
    bool valid = false;
    const VerifyTask task = {key(), &message_, signature_.data(), size_,
                             &valid};
    kernels_.verify({&task, 1});
    return valid;
  }

  const Algorithm& algorithm_ = kDilithium2017Algorithms[GetParam()];
  const SchemeKernels& kernels_ = kDilithium2017Kernels[GetParam()];
  const std::array<uint8_t, 32> seed_ = {1};
  const FramedMessage message_ = {};
  std::vector<Line> memory_{kernels_.signing_key_size / sizeof(Line)};
  std::vector<uint8_t> secret_ = std::vector<uint8_t>(kernels_.secret_size);
  std::vector<uint8_t> signature_ =
      std::vector<uint8_t>(algorithm_.signature_size);
  size_t size_ = 0;
  bool succeeded_ = false;
};

TEST_P(KernelsTest, StaysWithinItsStack) {
  constexpr size_t kLimit = size_t{140} * 1024;
  EXPECT_LE(StackLeftBy([&] { Generate(); }).size(), kernels_.key_stack_size);
  EXPECT_LE(StackLeftBy([&] { Sign(0); }).size(), kernels_.sign_stack_size);
  EXPECT_LE(StackLeftBy([&] { EXPECT_TRUE(Verify()); }).size(), kLimit);
  EXPECT_LE(std::max(kernels_.key_stack_size, kernels_.sign_stack_size),
            kLimit);
}

TEST_P(KernelsTest, SignaturesVerifyAfterTheStatedMeanAttempts) {
  constexpr int kCount = 300;
  Generate();
  double attempts = 0;
  for (int i = 0; i < kCount; ++i) {
    attempts += Sign(i).attempts;
    ASSERT_TRUE(succeeded_ && Verify());
    ASSERT_EQ(size_ < algorithm_.signature_size,
              algorithm_.signature_size_varies);
  }
  // Attempts are geometric.
  const double mean = algorithm_.mean_attempts;
  EXPECT_NEAR(attempts / kCount, mean,
              4 * std::sqrt(mean * (mean - 1) / kCount));
}

INSTANTIATE_TEST_SUITE_P(, KernelsTest,
                         testing::Range(size_t{0},
                                        kDilithium2017Algorithms.size()));

}  // namespace
}  // namespace pqsign::internal
