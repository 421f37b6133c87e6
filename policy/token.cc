#include "policy/token.h"

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "common/bearer.h"
#include "formats/strict_json.h"

namespace pqsign {
namespace {

using Json = nlohmann::json;

// In 2255. The system's clock type cannot count much further.
constexpr double kLastTime = 9e9;

absl::Status Malformed(std::string_view problem) {
  return absl::InvalidArgumentError(absl::StrCat("the token ", problem));
}

absl::StatusOr<Json> DecodePart(std::string_view part, std::string_view what) {
  std::string text;
  if (!absl::WebSafeBase64Unescape(part, &text)) {
    return Malformed("is not in base64url");
  }
  return ParseJsonObject(text, what);
}

void AddValue(const std::string& name, const Json& value, Subject& subject) {
  if (value.is_string()) subject.facts.emplace(name, value.get<std::string>());
  if (value.is_number() || value.is_boolean()) {
    subject.facts.emplace(name, value.dump());
  }
}

absl::Status AddClaims(const Json& payload, Subject& subject) {
  std::set<std::string> seen;
  std::vector<std::pair<std::string, const Json*>> objects = {{"", &payload}};
  while (!objects.empty()) {
    const auto [prefix, object] = objects.back();
    objects.pop_back();
    for (const auto& [member, value] : object->items()) {
      const std::string name = prefix + member;
      if (name.size() > 256) return Malformed("has a claim's name too long");
      // Or a claim named "a/b" could pose as the b inside a.
      if (!seen.insert(name).second) return Malformed("has a claim twice");
      if (value.is_object()) {
        objects.emplace_back(name + "/", &value);
      } else if (value.is_array()) {
        for (const Json& item : value) AddValue(name, item, subject);
      } else {
        AddValue(name, value, subject);
      }
    }
  }
  return absl::OkStatus();
}

absl::Status CheckStandardClaims(const Json& payload) {
  for (const char* name : {"iss", "sub", "aud", "exp"}) {
    if (!payload.contains(name)) {
      return Malformed(absl::StrCat("has no ", name, " claim"));
    }
  }
  for (const char* name : {"iss", "sub"}) {
    if (StringMember(payload, name).empty()) {
      return Malformed(absl::StrCat("has no text in its ", name, " claim"));
    }
  }
  for (const char* name : {"exp", "nbf", "iat"}) {
    const auto time = payload.find(name);
    if (time != payload.end() &&
        (!time->is_number() || time->get<double>() < 0 ||
         time->get<double>() > kLastTime)) {
      return Malformed(absl::StrCat("has no time in its ", name, " claim"));
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<UnverifiedToken> DecodeToken(std::string_view token) {
  ABSL_RETURN_IF_ERROR(CheckTokenText(token));
  const std::vector<std::string_view> parts = absl::StrSplit(token, '.');
  if (parts.size() != 3) return Malformed("is not a JWT of three parts");
  if (parts[2].empty()) return Malformed("is not signed");
  ABSL_ASSIGN_OR_RETURN(const Json header,
                        DecodePart(parts[0], "the token's header"));
  if (header.contains("crit")) return Malformed("needs an unknown extension");
  ABSL_ASSIGN_OR_RETURN(const Json payload,
                        DecodePart(parts[1], "the token's payload"));
  ABSL_RETURN_IF_ERROR(CheckStandardClaims(payload));

  UnverifiedToken result = {.key_id = std::string(StringMember(header, "kid")),
                            .subject = {.kind = SubjectKind::kToken,
                                        .expires = absl::FromUnixSeconds(
                                            payload.at("exp").get<int64_t>())}};
  ABSL_RETURN_IF_ERROR(AddClaims(payload, result.subject));
  return result;
}

}  // namespace pqsign
