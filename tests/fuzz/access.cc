// Policies, bearer tokens, and what their issuers publish.

#include <openssl/bn.h>
#include <openssl/ec_key.h>
#include <openssl/ecdsa.h>
#include <openssl/nid.h>

#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "common/bearer.h"
#include "formats/custody.h"
#include "policy/policy_file.h"
#include "policy/token.h"
#include "server/access/key_set.h"
#include "tests/fuzz/target.h"

namespace pqsign::fuzz {
namespace {

constexpr std::string_view kPolicy = R"(rules:
  - name: releases
    token:
      issuer: &url https://a.test
      audience: pqsign
      claims: {repository_id: 74, sub: "repo:a/*"}
    keys: [release/*]
    allow: [sign, sign-mu]
    rate: 100/hour
  - {name: edge, certificate: {uri: "spiffe://a/*"}, keys: "*", allow: verify}
  - {name: ca, socket: ca, keys: [ca], allow: [sign]}
issuers:
  - url: *url
    keys-file: keys.json
)";
constexpr std::string_view kHeader = R"({"alg":"ES256","kid":"ec"})";
constexpr std::string_view kClaims =
    R"({"iss":"https://a.test","sub":"repo:a/b","aud":["pqsign"],"nbf":1,)"
    R"("iat":2,"exp":8000000000,"a":{"b":[true]}})";

// No rule is for a caller about whom nothing is known, or can administer.
bool PolicyFile(std::string_view text) {
  const auto policy = ParsePolicy(std::string(text), "/policy.yaml");
  if (!Accepted(policy)) return false;
  for (const Rule& rule : policy->rules) {
    CHECK(!rule.IsFor({.kind = rule.kind}));
    CHECK(!rule.Grants(Permission::kAdminister, {}));
    for (const std::string& pattern : rule.keys) {
      CHECK(rule.Grants(Permission::kRead, pattern));  // A * matches itself.
    }
    CHECK(!rule.rate || rule.rate->count > 0);
  }
  return true;
}

std::string Base64(std::string_view bytes) {
  return absl::WebSafeBase64Escape(bytes);
}

std::string BytesOf(const BIGNUM* number) {
  std::string bytes(32, '\0');
  CHECK(BN_bn2bin_padded(AsMutableBytes(bytes).data(), bytes.size(), number));
  return bytes;
}

// Its private key is 1, so its public key is P-256's base point.
const EC_KEY* IssuerKey() {
  static const EC_KEY* const kKey = [] {
    EC_KEY* key = EC_KEY_new_by_curve_name(NID_X9_62_prime256v1);
    CHECK(EC_KEY_set_private_key(key, BN_value_one()));
    return key;
  }();
  return kKey;
}

// The RSA key is well-formed, and no one's.
std::string KeySetText() {
  return absl::StrCat(
      R"({"keys":[{"kid":"ec","kty":"EC","crv":"P-256","use":"sig",)"
      R"("x":"axfR8uEsQkf4vOblY6RA8ncDfYEt6zOg9KE5RdiYwpY",)"
      R"("y":"T-NC4v4af5uO5-tKfA-eFivOM1drMV7Oy7ZAaDe_UfU"},)"
      R"({"kid":"rsa","kty":"RSA","alg":"RS256","e":"AQAB","n":")",
      Base64(std::string(256, '\xC1')), R"("}]})");
}

std::string TokenOf(std::string_view header, std::string_view claims) {
  const std::string start = absl::StrCat(Base64(header), ".", Base64(claims));
  const std::string digest = Fingerprint(AsBytes(start));
  const bssl::UniquePtr<ECDSA_SIG> signature(
      ECDSA_do_sign(AsBytes(digest).data(), digest.size(), IssuerKey()));
  return absl::StrCat(start, ".",
                      Base64(BytesOf(signature->r) + BytesOf(signature->s)));
}

bool Token(std::string_view text) {
  static const KeySet kKeys = KeySet::Parse(KeySetText()).value();
  const auto clean = CleanToken(text);
  if (!Accepted(clean)) return false;
  const auto token = DecodeToken(*clean);
  if (!Accepted(token)) return false;
  CHECK(!token->subject.First("iss").empty());
  CHECK(!token->subject.First("sub").empty());
  const absl::Time before = absl::Now();
  if (!kKeys.Verify(token->key_id, *clean).ok()) return false;
  CHECK_EQ(token->key_id, "ec");
  CHECK_GT(token->subject.expires + absl::Seconds(2), before);
  return true;
}

bool IssuerKeys(std::string_view json) {
  static const std::string kToken = TokenOf(kHeader, kClaims);
  const auto keys = KeySet::Parse(json);
  if (!Accepted(keys)) return false;
  return keys->Has("rsa") && keys->Verify("ec", kToken).ok();
}

bool Discovery(std::string_view document) {
  const auto url = KeySetUrl(document, "https://a.test");
  if (Accepted(url)) CHECK(url->starts_with("https://"));
  return url.ok();
}

std::vector<Parser> Parsers() {
  return {
      {"policy", {std::string(kPolicy), "rules: []\n---\n"}, PolicyFile},
      {"token", {TokenOf(kHeader, kClaims)}, Token},
      {"token-signed",
       {Both(kHeader, kClaims)},
       [](std::string_view input) {
         const auto [header, claims] = Halves(input);
         return Token(TokenOf(header, claims));
       }},
      {"key-set", {KeySetText()}, IssuerKeys},
      {"discovery",
       {R"({"issuer":"https://a.test","jwks_uri":"https://a.test/keys"})"},
       Discovery},
  };
}

const Target kTarget("access", Parsers);

}  // namespace
}  // namespace pqsign::fuzz
