#include "core/keys.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "core/bytes.h"
#include "core/internal/kernels.h"
#include "core/signature.h"
#include "core/testing/painted_stack.h"
#include "core/testing/reference.h"
#include "core/testing/support.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace pqsign {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::Not;

class KeysTest : public VariantTest {
 protected:
  std::string Flipped(size_t i) const {
    std::string private_key = expected_.private_key;
    private_key[i] ^= 1;
    return private_key;
  }

  void ExpectNoTrace(const std::string& stack) const {
    EXPECT_LT(stack.size(), kCoreStackSize);
    EXPECT_EQ(StackResidue(stack), 0);
    for (const std::string& secret :
         {seed_, expected_.k, expected_.rho_prime}) {
      EXPECT_THAT(stack, Not(HasSubstr(secret.substr(8, 8))));
    }
  }

  const std::string seed_ = Random(32);
  const reference::Key expected_ =
      reference::Scheme(algorithm().name).GenerateKey(seed_);
};

TEST_P(KeysTest, AnImportedKeyIsTheSameKey) {
  const SigningKey generated = KeyFromSeed(seed_);
  const SigningKey imported = Import(expected_.private_key).value();
  EXPECT_EQ(AsText(imported.verifying_key().encoded()), expected_.public_key);
  EXPECT_EQ(Sign(imported, {}, Randomness::Deterministic()).value(),
            Sign(generated, {}, Randomness::Deterministic()).value());
  EXPECT_TRUE(generated.HasPrivateKey(AsBytes(expected_.private_key)));
  // Another K is consistent, but it is another key.
  EXPECT_TRUE(Import(Flipped(40)).ok());
  EXPECT_FALSE(generated.HasPrivateKey(AsBytes(Flipped(40))));
  EXPECT_FALSE(generated.HasPrivateKey({}));
}

TEST_P(KeysTest, ImportNamesWhatIsInconsistent) {
  const size_t size = expected_.private_key.size();
  std::string out_of_range = expected_.private_key;
  out_of_range[200] = '\xFF';
  const std::vector<std::pair<std::string, std::string_view>> cases = {
      {Flipped(0), "t0 does not follow"},
      {Flipped(64), "tr is not the hash"},
      {Flipped(95), "tr is not the hash"},
      {Flipped(size - 1), "t0 does not follow"},
      {out_of_range, "s1 or s2 is out of range"},
      {expected_.private_key + "x", "private key must be"}};
  for (const auto& [private_key, cause] : cases) {
    const absl::Status status = Import(private_key).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status));
    EXPECT_THAT(status.message(), HasSubstr(cause));
  }
}

TEST_P(KeysTest, RefusesWrongLengths) {
  EXPECT_THAT(Parse(expected_.public_key.substr(1)).status().message(),
              HasSubstr("public key must be"));
  EXPECT_THAT(SigningKey::FromSeed(algorithm(), AsBytes(Random(31)),
                                   keyring_.NewStorage())
                  .status()
                  .message(),
              HasSubstr("seed must be 32 bytes, not 31"));
}

TEST_P(KeysTest, StorageIsWipedWhenTheLastOwnerGoes) {
  const SigningKey::Storage storage = keyring_.NewStorage();
  SigningKey key = KeyFromSeed(Random(32));
  key = SigningKey::FromSeed(algorithm(), AsBytes(seed_), storage).value();
  EXPECT_THAT(AsText(storage), HasSubstr(expected_.k));
  key = KeyFromSeed(Random(32));
  EXPECT_THAT(storage, Each(0));

  EXPECT_FALSE(
      SigningKey::FromPrivateKey(algorithm(), AsBytes(Flipped(0)), storage)
          .ok());
  EXPECT_THAT(storage, Each(0));
}

TEST_P(KeysTest, NoSecretStaysOnTheStack) {
  const SigningKey key = KeyFromSeed(seed_);
  ExpectNoTrace(StackLeftBy([&] { KeyFromSeed(seed_); }));
  ExpectNoTrace(
      StackLeftBy([&] { EXPECT_TRUE(Import(expected_.private_key).ok()); }));
  ExpectNoTrace(StackLeftBy(
      [&] { EXPECT_TRUE(key.HasPrivateKey(AsBytes(expected_.private_key))); }));
  std::string signature(algorithm().signature_size, '\0');
  for (const size_t count : {1, 64}) {
    std::vector<SignJob> jobs(
        count, {.key = &key, .signature = AsMutableBytes(signature)});
    ExpectNoTrace(StackLeftBy([&] { SignBatch(jobs); }));
  }
}

// The control: the same search, below the API that wipes.
TEST_P(KeysTest, TheBareKernelDoesLeaveSecrets) {
  const internal::SchemeKernels& kernels =
      backend().kernels().schemes[algorithm().index_in_family];
  std::vector<internal::ExpandedKey> memory(
      kernels.signing_key_size / sizeof(internal::ExpandedKey) + 1);
  uint8_t* const storage = keyring_.NewStorage().data();
  const std::string stack = StackLeftBy(
      [&] { kernels.generate(AsBytes(seed_).data(), memory.data(), storage); });
  EXPECT_GT(StackResidue(stack), 0);
  EXPECT_THAT(stack, HasSubstr(expected_.k.substr(8, 8)));
}

PQSIGN_TEST_ALL_VARIANTS(KeysTest);

}  // namespace
}  // namespace pqsign
