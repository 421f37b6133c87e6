#include <cstddef>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "policy/pattern.h"
#include "policy/policy_file.h"
#include "policy/token.h"

namespace pqsign {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kPolicy = R"(rules:
  - name: release
    token:
      issuer: https://issuer.example
      audience: pqsign
      claims:
        repository_id: 74
        ref: refs/tags/v*
    keys: [release/*]
    allow: [sign]
    rate: 10/minute
)";

std::string ErrorOf(std::string_view from, std::string_view to) {
  return std::string(
      ParsePolicy(absl::StrReplaceAll(kPolicy, {{from, to}}), "p")
          .status()
          .message());
}

std::string Token(std::string_view payload, std::string_view header = "{}") {
  return absl::StrCat(absl::WebSafeBase64Escape(header), ".",
                      absl::WebSafeBase64Escape(payload), ".AAAA");
}

std::string TokenWith(std::string_view claims) {
  return Token(absl::StrCat(
      R"({"iss":"https://issuer.example","sub":"s","aud":["a","pqsign"],)",
      R"("exp":1,)", claims, "}"));
}

TEST(Pattern, AgreesWithATableOfPrefixes) {
  std::mt19937 random(1);
  const auto draw = [&] {
    std::string text(random() % 8, ' ');
    for (char& c : text) c = "ab*"[random() % 3];
    return text;
  };
  for (int round = 0; round < 100'000; ++round) {
    const std::string pattern = draw();
    const std::string text = draw();
    // Whether the pattern so far matches the first i characters.
    std::vector<bool> fits = {true};
    fits.resize(text.size() + 1);
    for (const char c : pattern) {
      std::vector<bool> next(fits.size());
      next[0] = c == '*' && fits[0];
      for (size_t i = 1; i < fits.size(); ++i) {
        next[i] =
            c == '*' ? fits[i] || next[i - 1] : fits[i - 1] && text[i - 1] == c;
      }
      fits = std::move(next);
    }
    ASSERT_EQ(Matches(pattern, text), fits.back()) << pattern << " " << text;
  }
}

TEST(Policy, ARuleNeedsEveryClaimAndGrantsOnlyWhatItLists) {
  const Rule rule = ParsePolicy(std::string(kPolicy), "p")->rules.at(0);
  const auto is_for = [&](std::string_view claims) {
    return rule.IsFor(DecodeToken(TokenWith(claims))->subject);
  };
  EXPECT_TRUE(is_for(R"("repository_id":"74","ref":"refs/tags/v1")"));
  EXPECT_TRUE(is_for(R"("repository_id":74,"ref":"refs/tags/v1")"));
  EXPECT_FALSE(is_for(R"("repository_id":"740","ref":"refs/tags/v1")"));
  EXPECT_FALSE(is_for(R"("repository_id":"*","ref":"refs/tags/v1")"));
  EXPECT_FALSE(is_for(R"("repository_id":"74\u0000","ref":"refs/tags/v1")"));
  EXPECT_FALSE(is_for(R"("repository_id":"74","ref":null)"));

  EXPECT_TRUE(rule.Grants(Permission::kSign, "release/a/b"));
  EXPECT_TRUE(rule.Grants(Permission::kRead, "release/a"));
  EXPECT_FALSE(rule.Grants(Permission::kRead, "release"));
  EXPECT_FALSE(rule.Grants(Permission::kSignMu, "release/a"));
  EXPECT_FALSE(rule.Grants(Permission::kAdminister, std::nullopt));
}

TEST(Policy, ErrorsGiveTheLineAndTheCause) {
  const std::string_view cases[][3] = {
      {"allow:", "alow:", R"(line 10: "alow" is not a field of "rule")"},
      {"      audience: pqsign\n", "", R"(line 3: "token" needs "audience")"},
      {"      issuer: https://issuer.example\n", "", R"(needs "issuer")"},
      {"https:", "http:", "line 4: \"issuer\" must be an https://"},
      {"pqsign", "pq*", "line 5: \"audience\" cannot be a pattern"},
      {"repository_id: 74", "environment: prod", "line 6: \"claims\" must"},
      {"74", "[74, \"*\"]", "must name a workload"},
      {"repository_id: 74", "sub: repo:acme*", "must name a workload"},
      {"repository_id: 74", "sub: spiffe://*", "must name a workload"},
      {"74", "", "line 7: \"repository_id\" needs a value"},
      {"ref:", "repository_id:", "line 8: \"repository_id\" is given twice"},
      {"[sign]", "[administer]", "line 10: \"allow\" has \"administer\""},
      {"[sign]", "[]", "line 10: \"allow\" needs a value"},
      {"[release/*]", "[a+]", "line 9: \"keys\" has \"a+\""},
      {"[release/*]", "[*]", "Put quotes round"},
      {"10/minute", "0/minute", "line 11: \"rate\" must be like"},
      {"10/minute", "10", "line 11: \"rate\" must be like"},
      {"rate: 10/minute", "socket: a", "exactly one of certificate, token"},
      {"minute\n", "minute\n---\nrules: []", "line 13: a policy is one"},
      {"minute\n", "minute\n  - name: release", "line 12: \"name\" is that"},
      {kPolicy, "# Nothing.\n", "it is empty"},
  };
  for (const auto& [from, to, error] : cases) {
    EXPECT_THAT(ErrorOf(from, to), HasSubstr(error)) << to;
  }
  EXPECT_EQ(ErrorOf("repository_id: 74", "sub: repo:acme/*"), "");
  EXPECT_THAT(ErrorOf("[sign]", std::string(100'000, '[')), HasSubstr("line"));
}

TEST(Policy, ReadsAsWindowsSavesIt) {
  const auto policy = ParsePolicy(
      "\xef\xbb\xbf" + absl::StrReplaceAll(kPolicy, {{"\n", " \r\n\r\n"}}),
      "p");
  ASSERT_TRUE(policy.ok()) << policy.status();
  EXPECT_EQ(policy->rules.at(0).conditions.at(3).patterns.at(0),
            "refs/tags/v*");
}

TEST(Policy, DamageNeverGivesATokenRuleWithoutAWorkload) {
  std::mt19937 random(2);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text(kPolicy);
    const size_t place = random() % text.size();
    const size_t cut = random() % 24;
    text.replace(place, cut, 1, "\n :-[{&*#\"\t\xff"[random() % 12]);
    const auto policy = ParsePolicy(text, "p");
    if (!policy.ok()) {
      ASSERT_THAT(policy.status().message(), HasSubstr("p, line "));
      continue;
    }
    ++accepted;
    ASSERT_EQ(policy->rules.at(0).conditions.at(2).fact, "repository_id");
  }
  EXPECT_GT(accepted, 0);
}

TEST(Policy, AStrayCommaIsRefused) {
  for (const char* text : {",", "{rules: []},", "rules: []\n---\n,"}) {
    EXPECT_THAT(ParsePolicy(text, "p").status().message(),
                HasSubstr("out of place"));
  }
}

TEST(Token, NestedClaimsAreNamedByTheirPath) {
  const auto token = DecodeToken(
      TokenWith(R"("kubernetes.io":{"pod":{"name":"p"}},"b":true)"));
  EXPECT_EQ(token->subject.First("kubernetes.io/pod/name"), "p");
  EXPECT_EQ(token->subject.First("b"), "true");
  EXPECT_EQ(token->subject.facts.count("aud"), 2);
}

TEST(Token, MalformedOnesAreRefused) {
  const std::pair<std::string, std::string_view> cases[] = {
      {"a.b", "three parts"},
      {"a b", "not a JWT"},
      {std::string(7000, 'a'), "the limit is"},
      {Token("[]"), "not a JSON object"},
      {Token("{}"), "no iss claim"},
      {Token(std::string("{}\0{}", 5)), "a zero byte"},
      {Token("{}", R"({"crit":["b64"]})"), "unknown extension"},
      {TokenWith(R"("sub":"other")"), "a name twice"},
      {TokenWith(R"("a":{"b":1},"a/b":2)"), "a claim twice"},
      {TokenWith(R"("nbf":"1")"), "no time in its nbf"},
      {TokenWith(R"("nbf":1e300)"), "no time in its nbf"},
      {TokenWith("\"a\":" + std::string(3000, '[')), "nested too deeply"},
  };
  for (const auto& [token, error] : cases) {
    EXPECT_THAT(DecodeToken(token).status().message(), HasSubstr(error));
  }
}

}  // namespace
}  // namespace pqsign
