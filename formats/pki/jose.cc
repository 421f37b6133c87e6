#include "formats/pki/jose.h"

#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "common/bearer.h"
#include "common/text.h"
#include "core/algorithm.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/signature.h"
#include "formats/pki/asn1.h"
#include "formats/pki/dates.h"
#include "formats/strict_json.h"
#include "nlohmann/json.hpp"

namespace pqsign::pki {
namespace {

using Json = nlohmann::json;

constexpr size_t kMaxHeaderSize = size_t{256} << 10;
constexpr size_t kMaxClaimsSize = size_t{1} << 20;

// Of the schemes with an OID, only ML-DSA has a mu. Its names are JOSE's too.
bool IsMlDsa(const Algorithm& algorithm) {
  return algorithm.takes_mu && !algorithm.oid.empty();
}

std::string ToBase64Url(std::string_view bytes) {
  return absl::WebSafeBase64Escape(bytes);
}

// Abseil would also take padding, spaces and stray bits, so that one signature
// had many spellings.
absl::StatusOr<std::string> FromBase64Url(std::string_view text,
                                          std::string_view what) {
  std::string bytes;
  if (!absl::WebSafeBase64Unescape(text, &bytes) ||
      ToBase64Url(bytes) != text) {
    return Invalid(what, " is not base64url, with no padding or line breaks");
  }
  return bytes;
}

absl::StatusOr<Json> ToJwk(const EncodedPublicKey& key) {
  if (!IsMlDsa(*key.algorithm)) {
    return Invalid("the key is ", key.algorithm->name,
                   ", and JOSE defines only ML-DSA");
  }
  Json jwk = {{"alg", key.algorithm->name},
              {"kty", "AKP"},
              {"pub", ToBase64Url(key.raw)}};
  // It is written in order and with no spaces, as a thumbprint needs.
  const std::string required = jwk.dump();
  std::array<uint8_t, SHA256_DIGEST_LENGTH> thumbprint = {};
  SHA256(AsBytes(required).data(), required.size(), thumbprint.data());
  jwk["kid"] = ToBase64Url(AsText(thumbprint));
  jwk["use"] = "sig";
  return absl::StatusOr<Json>(std::in_place, std::move(jwk));
}

// Null unless it is an ML-DSA key that may verify.
const Algorithm* AlgorithmOf(const Json& jwk) {
  const auto operations = jwk.find("key_ops");
  if (StringMember(jwk, "kty") != "AKP" ||
      (jwk.contains("use") && StringMember(jwk, "use") != "sig") ||
      (operations != jwk.end() &&
       std::count(operations->begin(), operations->end(), "verify") == 0)) {
    return nullptr;
  }
  for (const Algorithm& algorithm : Algorithms()) {
    if (IsMlDsa(algorithm) && algorithm.name == StringMember(jwk, "alg")) {
      return &algorithm;
    }
  }
  return nullptr;
}

absl::StatusOr<Json> ParseHeader(std::string_view part) {
  if (part.size() > kMaxHeaderSize) {
    return Invalid("the header is over ", kMaxHeaderSize >> 10U, " KiB");
  }
  ABSL_ASSIGN_OR_RETURN(const std::string text,
                        FromBase64Url(part, "the header"));
  absl::StatusOr<Json> header = ParseJsonObject(text, "the header");
  if (header.ok() && header->contains("crit")) {
    return Invalid("the header has crit, and no extension is known");
  }
  return header;
}

// A media type has no letter case, and may leave out "application/".
bool NamesJwt(std::string_view type) {
  return absl::EqualsIgnoreCase(type, "jwt") ||
         absl::EqualsIgnoreCase(type, "application/jwt") ||
         absl::EndsWithIgnoreCase(type, "+jwt");
}

// Parsed, they can take forty times their size.
absl::Status CheckClaimsSize(size_t size) {
  if (size <= kMaxClaimsSize) return absl::OkStatus();
  return Invalid("the JWT's payload is over ", kMaxClaimsSize >> 20U, " MiB");
}

absl::StatusOr<absl::Time> TimeClaim(const Json& claims, const char* name,
                                     absl::Time absent) {
  const auto claim = claims.find(name);
  if (claim == claims.end()) return absent;
  if (!claim->is_number()) return Invalid("the JWT's ", name, " is no number");
  return absl::UnixEpoch() + absl::Seconds(claim->get<double>());
}

}  // namespace

absl::StatusOr<std::string> EncodeJwks(std::span<const EncodedPublicKey> keys) {
  Json list = Json::array();
  for (const EncodedPublicKey& key : keys) {
    ABSL_ASSIGN_OR_RETURN(const Json jwk, ToJwk(key));
    if (std::count(list.begin(), list.end(), jwk) == 0) list.push_back(jwk);
  }
  return Json{{"keys", list}}.dump(2);
}

absl::StatusOr<std::vector<Jwk>> ParseJwks(std::string_view json) {
  ABSL_ASSIGN_OR_RETURN(Json set, ParseJsonObject(json, "the key set"));
  const Json listed = set.contains("keys") ? std::move(set["keys"])
                                           : Json::array({std::move(set)});
  std::vector<Jwk> keys;
  for (const Json& jwk : listed) {
    const Algorithm* algorithm = AlgorithmOf(jwk);
    if (algorithm == nullptr) continue;
    ABSL_ASSIGN_OR_RETURN(
        std::string raw,
        FromBase64Url(StringMember(jwk, "pub"), "a key's pub"));
    if (raw.size() != algorithm->public_key_size) {
      return Invalid("a key's pub has the wrong length for ", algorithm->name);
    }
    keys.push_back(
        {std::string(StringMember(jwk, "kid")), {algorithm, std::move(raw)}});
  }
  if (keys.empty())
    return Invalid("the key set has no ML-DSA key to verify with");
  return keys;
}

absl::StatusOr<std::string> SignJws(const Signer& signer, ByteView payload,
                                    std::string_view type) {
  if (!std::ranges::all_of(type, absl::ascii_isprint)) {
    return Invalid("the type must be printable ASCII");
  }
  if (NamesJwt(type)) {
    ABSL_RETURN_IF_ERROR(CheckClaimsSize(payload.size()));
  }
  ABSL_ASSIGN_OR_RETURN(const EncodedPublicKey key,
                        DecodePublicKey(AsBytes(signer.public_key_info)));
  ABSL_ASSIGN_OR_RETURN(const Json jwk, ToJwk(key));
  Json header = {{"alg", jwk["alg"]}, {"kid", jwk["kid"]}};
  if (!type.empty()) header["typ"] = type;
  std::string jws = absl::StrCat(ToBase64Url(header.dump()), ".",
                                 ToBase64Url(AsText(payload)));
  ABSL_ASSIGN_OR_RETURN(const std::string signature, signer.sign(AsBytes(jws)));
  absl::StrAppend(&jws, ".", ToBase64Url(signature));
  return jws;
}

absl::StatusOr<JwsContent> VerifyJws(std::string_view jws,
                                     std::span<const Jwk> keys) {
  jws = Trimmed(jws);
  const std::vector<std::string_view> parts =
      absl::StrSplit(jws, absl::MaxSplits('.', 3));
  if (parts.size() != 3) {
    return Invalid("this is not a compact JWS: three parts, joined by dots");
  }
  ABSL_ASSIGN_OR_RETURN(const Json header, ParseHeader(parts[0]));
  ABSL_ASSIGN_OR_RETURN(const std::string signature,
                        FromBase64Url(parts[2], "the signature"));
  const Message signed_part =
      *Message::Pure(AsBytes(jws.substr(0, jws.rfind('.'))));
  const std::string_view id = StringMember(header, "kid");
  bool tried = false;
  for (const Jwk& jwk : keys) {
    if (jwk.key.algorithm->name != StringMember(header, "alg") ||
        (!id.empty() && !jwk.id.empty() && id != jwk.id)) {
      continue;
    }
    ABSL_ASSIGN_OR_RETURN(
        const VerifyingKey key,
        VerifyingKey::Parse(*jwk.key.algorithm, AsBytes(jwk.key.raw)));
    if (Verify(key, signed_part, AsBytes(signature))) {
      ABSL_ASSIGN_OR_RETURN(std::string payload,
                            FromBase64Url(parts[1], "the payload"));
      // A JWT that wraps another has no claims.
      return JwsContent{std::move(payload),
                        NamesJwt(StringMember(header, "typ")) &&
                            !NamesJwt(StringMember(header, "cty"))};
    }
    tried = true;
  }
  return Invalid(tried ? "it is for another header, payload or key"
                       : "no key in the set has its alg and kid");
}

// RFC 7519, sections 4.1.4 and 4.1.5.
absl::Status CheckJwtTimes(const JwsContent& content, absl::Time now) {
  if (!content.is_claims) return absl::OkStatus();
  ABSL_RETURN_IF_ERROR(CheckClaimsSize(content.payload.size()));
  ABSL_ASSIGN_OR_RETURN(const Json claims,
                        ParseJsonObject(content.payload, "the JWT's payload"));
  ABSL_ASSIGN_OR_RETURN(const absl::Time end,
                        TimeClaim(claims, "exp", absl::InfiniteFuture()));
  ABSL_ASSIGN_OR_RETURN(const absl::Time start,
                        TimeClaim(claims, "nbf", absl::InfinitePast()));
  if (now >= end) return Invalid("the JWT expired at ", FormatDate(end));
  if (now + absl::Seconds(kIssuerSkewSeconds) < start) {
    return Invalid("the JWT is not valid before ", FormatDate(start));
  }
  return absl::OkStatus();
}

}  // namespace pqsign::pki
