// The composites against the vectors of the IETF draft.

#include <algorithm>
#include <string>

#include "absl/log/check.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/signature.h"
#include "core/testing/support.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "tests/conformance/vectors.h"

namespace pqsign {
namespace {

using nlohmann::json;

std::string Base64(const json& object, const char* field) {
  std::string bytes;
  CHECK(absl::Base64Unescape(object.at(field).get<std::string>(), &bytes));
  return bytes;
}

using CompositeVectors = VariantTest;

TEST_P(CompositeVectors, KeysLoadAndSignaturesVerify) {
  PQSIGN_SKIP_WITHOUT_VECTORS();
  const json& file = ReadVectors("composite/testvectors.json");
  const json& tests = file.at("tests");
  const auto test = std::find_if(tests.begin(), tests.end(), [](const json& t) {
    return t.value("tcId", "") == absl::StrCat("id-", algorithm().name);
  });
  ASSERT_NE(test, tests.end());
  const std::string text = Base64(file, "m");
  const std::string context = Base64(file, "ctx");
  const Message plain = *Message::Pure(AsBytes(text));
  const Message with_context = *Message::Pure(AsBytes(text), AsBytes(context));

  const VerifyingKey key = Parse(Base64(*test, "pk")).value();
  EXPECT_TRUE(Verify(key, plain, AsBytes(Base64(*test, "s"))));
  EXPECT_TRUE(
      Verify(key, with_context, AsBytes(Base64(*test, "sWithContext"))));
  EXPECT_FALSE(Verify(key, with_context, AsBytes(Base64(*test, "s"))));

  const SigningKey signer = Import(Base64(*test, "sk")).value();
  EXPECT_EQ(AsText(signer.verifying_key().encoded()), Base64(*test, "pk"));
  EXPECT_TRUE(
      Verify(key, with_context, AsBytes(Sign(signer, with_context).value())));
}

PQSIGN_TEST_ALL_VARIANTS(CompositeVectors, "", Algorithm::Family::kComposite);

}  // namespace
}  // namespace pqsign
