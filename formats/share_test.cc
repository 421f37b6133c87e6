#include "formats/share.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "core/bytes.h"
#include "formats/shamir.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace pqsign {
namespace {

using shamir::Value;
using testing::HasSubstr;

std::string TextOf(const Share& share) {
  return std::string(AsText(FormatShare(share)));
}

std::string Refusal(const std::string& text) {
  return std::string(ParseShares(AsBytes(text)).status().message());
}

Shares Sample() {
  Value secret = {7};
  return Split({.purpose = ShareSet::Purpose::kRecovery,
                .threshold = 2,
                .id = {1},
                .signer = {2}},
               secret, 3);
}

// FIPS 197, section 4.2: {57} times {83} is {c1}.
TEST(ShamirTest, WorksInTheFieldOfAes) {
  const std::vector<Value> coefficients = {{0x01}, {0x57}};
  shamir::Point point = {.x = 0x83, .y = {}};
  shamir::Evaluate(coefficients, point);
  EXPECT_EQ(point.y, Value{0xC0});
}

TEST(ShamirTest, AnyQuorumRecoversAndOneFewerDoesNot) {
  std::mt19937 random(6);
  for (int round = 0; round < 200; ++round) {
    const int count = 2 + static_cast<int>(random() % (kMaxShares - 1));
    const uint8_t threshold = 2 + random() % (count - 1);
    Value secret;
    std::ranges::generate(secret, std::ref(random));
    Shares shares = Split({.threshold = threshold}, secret, count);
    std::ranges::shuffle(shares, random);

    Value found;
    ASSERT_TRUE(Combine(std::span(shares).first(threshold), found).ok());
    EXPECT_EQ(found, secret);
    const auto too_few = std::span(shares).first(threshold - 1);
    EXPECT_THAT(Combine(too_few, found).message(), HasSubstr("too few"));
    too_few[0].set.threshold = 1;  // Past the check, the arithmetic holds too.
    ASSERT_TRUE(Combine(too_few, found).ok());
    EXPECT_NE(found, secret);
  }
}

// If coefficients were never 0, a share would rule out one value of the secret.
TEST(ShamirTest, AShareTakesEveryValue) {
  Value secret = {};
  std::set<uint8_t> seen;
  for (int round = 0; round < 400; ++round) {
    const Value y = Split({.threshold = 2}, secret, 2)[0].point.y;
    seen.insert(y.begin(), y.end());
  }
  EXPECT_EQ(seen.size(), 256U);
}

TEST(ShareTest, SurvivesEditorsAndTyping) {
  const Share share = Sample()[1];
  const std::string text = TextOf(share);
  const std::string line = text.substr(text.rfind("pqsign-share"));
  for (const std::string& variant : {
           text,
           absl::StrReplaceAll(text, {{"\n", "\r\n"}}),
           absl::StrReplaceAll(text, {{"\n", "\r"}}),
           absl::AsciiStrToUpper(text),
           "\xEF\xBB\xBF\n \t" + text + "\n\n# For the safe.",
           absl::StrReplaceAll(line, {{" ", ""}}),
           absl::StrReplaceAll(line, {{" ", " \r\n\t"}}),
           absl::StrReplaceAll(line,
                               {{" ", "\xC2\xA0"}, {"-", "\xE2\x80\x93"}}),
       }) {
    const auto parsed = ParseShares(AsBytes(variant));
    ASSERT_TRUE(parsed.ok()) << parsed.status() << variant;
    ASSERT_EQ(parsed->size(), 1U);
    EXPECT_EQ(TextOf(parsed->front()), text);
  }
  EXPECT_EQ(ParseShares(AsBytes(text + text)).value().size(), 2U);
}

TEST(ShareTest, NoticesEveryWrongMissingOrExtraCharacter) {
  const std::string text = TextOf(Sample()[0]);
  for (size_t i = text.rfind(':') + 1; i < text.size(); ++i) {
    if (!absl::ascii_isxdigit(text[i])) continue;
    for (const char* other : {"0", "f", "o", "g", "", "00"}) {
      const std::string changed = std::string(text).replace(i, 1, other);
      if (changed == text) continue;
      EXPECT_THAT(Refusal(changed), HasSubstr("mistyped")) << changed;
    }
  }
  for (size_t size = 0; size + 1 < text.size(); ++size) {
    EXPECT_NE(Refusal(text.substr(0, size)), "") << size;
  }
}

TEST(ShareTest, RefusesANewerFormat) {
  EXPECT_THAT(Refusal("pqsign-share-2: anything"), HasSubstr("has format 2"));
}

TEST(ShareTest, RefusesAnUnknownPurpose) {
  Share share = Sample()[0];
  share.set.purpose = static_cast<ShareSet::Purpose>(3);
  EXPECT_THAT(Refusal(TextOf(share)), HasSubstr("no pqsign wrote it"));
}

TEST(ShareTest, CollectsOnlyDistinctSharesOfOneSet) {
  Shares sample = Sample();
  Shares held;
  ASSERT_TRUE(Collect(std::span(sample).first(2), held).ok());
  EXPECT_THAT(Collect(std::span(sample).first(1), held).message(),
              HasSubstr("share 1 was given twice"));
  sample[2].set.signer[0] ^= 1;
  EXPECT_THAT(Collect(std::span(sample).last(1), held).message(),
              HasSubstr("different sets"));
}

}  // namespace
}  // namespace pqsign
