#include "policy/policy_file.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/input_file.h"
#include "common/text.h"
#include "common/yaml_documents.h"
#include "policy/yaml_fields.h"

namespace pqsign {
namespace {

namespace fs = std::filesystem;

// Claims that tell one of an issuer's tenants from the others. Anyone can have
// a branch named main or an environment named production, or call another's
// reusable workflow, so those claims only narrow a rule.
constexpr std::string_view kWorkloadClaims[] = {
    "sub",
    "repository_id",
    "repository_owner_id",
    "repository",
    "repository_owner",
    "workflow_ref",
    "project_id",
    "namespace_id",
    "project_path",
    "namespace_path",
    "kubernetes.io/namespace",
    "kubernetes.io/serviceaccount/uid",
};

constexpr std::pair<std::string_view, std::chrono::seconds> kPeriods[] = {
    {"second", std::chrono::seconds(1)},
    {"minute", std::chrono::minutes(1)},
    {"hour", std::chrono::hours(1)},
    {"day", std::chrono::days(1)},
};
constexpr int64_t kMaxRate = 1'000'000;

// Each issuer costs the daemon a thread.
constexpr size_t kMaxIssuers = 32;

// "acme/*" keeps to one owner. "acme*" and "repo:*" do not.
bool KeepsToOneOwner(std::string_view pattern) {
  const size_t star = pattern.find('*');
  if (star == std::string_view::npos) return true;
  const size_t slash = pattern.rfind('/', star);
  return slash != std::string_view::npos && slash > 0 &&
         absl::ascii_isalnum(pattern[slash - 1]);
}

bool NamesAWorkload(const Condition& condition) {
  return std::ranges::count(kWorkloadClaims, condition.fact) > 0 &&
         std::ranges::all_of(condition.patterns, KeepsToOneOwner);
}

std::string ExactText(const Field& field) {
  std::string text = field.Text();
  if (absl::StrContains(text, '*')) field.Fail("cannot be a pattern");
  return text;
}

std::string IssuerUrl(const Field& field) {
  std::string url = ExactText(field);
  if (!url.starts_with("https://") || !IsMadeOf(url, ":/.-_~%[]")) {
    field.Fail("must be an https:// URL, exactly as in its tokens' iss claim");
  }
  return url;
}

std::vector<Condition> TokenConditions(const Field& token, Policy& policy) {
  const Fields fields(token, {"issuer", "audience", "claims"});
  const std::string url = IssuerUrl(fields.Require("issuer"));
  const std::string audience = ExactText(fields.Require("audience"));
  std::vector<Condition> conditions = {{"iss", {url}}, {"aud", {audience}}};
  const Field& claims = fields.Require("claims");
  for (const Field& claim : claims.Members()) {
    conditions.push_back({claim.name, claim.Texts()});
  }
  if (std::ranges::none_of(conditions, NamesAWorkload)) {
    claims.Fail(absl::StrCat(
        "must name a workload, or the issuer's other users could pass. Give "
        "one of ",
        absl::StrJoin(kWorkloadClaims, ", "),
        ", with no * before the / that ends its owner's name"));
  }

  auto issuer = std::ranges::find(policy.issuers, url, &Issuer::url);
  if (issuer == policy.issuers.end()) {
    if (policy.issuers.size() == kMaxIssuers) {
      token.Fail(
          absl::StrCat("names an issuer past the limit of ", kMaxIssuers));
    }
    issuer = policy.issuers.insert(issuer, {.url = url});
  }
  issuer->audiences.push_back(audience);
  return conditions;
}

std::vector<Condition> CertificateConditions(const Field& certificate) {
  const Fields fields(certificate, {"uri", "dns", "common-name", "sha256"});
  if (fields.all().empty()) certificate.Fail("needs at least one field");
  std::vector<Condition> conditions;
  for (const Field& field : fields.all()) {
    conditions.push_back({field.name, field.Texts()});
  }
  return conditions;
}

void ReadCaller(const Field& entry, const Fields& fields, Rule& rule,
                Policy& policy) {
  const auto given = [&](std::string_view name) {
    return fields.Find(name) != nullptr;
  };
  if (std::ranges::count_if(kSubjectKindNames, given) != 1) {
    entry.Fail("needs exactly one of certificate, token and socket");
  }
  if (const Field* token = fields.Find("token")) {
    rule.kind = SubjectKind::kToken;
    rule.conditions = TokenConditions(*token, policy);
  } else if (const Field* certificate = fields.Find("certificate")) {
    rule.kind = SubjectKind::kCertificate;
    rule.conditions = CertificateConditions(*certificate);
  } else {
    rule.kind = SubjectKind::kSocket;
    rule.conditions = {{"name", fields.Require("socket").Texts()}};
  }
}

std::vector<std::string> KeyPatterns(const Field& keys) {
  std::vector<std::string> patterns = keys.Texts();
  for (const std::string& pattern : patterns) {
    if (!IsMadeOf(pattern, "._-/*")) {
      keys.Fail(absl::StrCat("has ", Quoted(pattern),
                             ", but a pattern holds only ASCII letters, digits "
                             "and the characters . _ - / *"));
    }
  }
  return patterns;
}

void ReadPermissions(const Field& allow, Rule& rule) {
  for (const std::string& name : allow.Texts()) {
    const auto found = std::ranges::find(kGrantableNames, name);
    if (found == kGrantableNames.end()) {
      allow.Fail(absl::StrCat("has ", Quoted(name), ", which is none of ",
                              absl::StrJoin(kGrantableNames, ", ")));
    }
    rule.permissions.set(found - kGrantableNames.begin());
  }
}

Rate ReadRate(const Field& rate) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(rate.Text(), absl::MaxSplits('/', 1));
  int64_t count = 0;
  if (absl::SimpleAtoi(parts.first, &count) && count > 0 && count <= kMaxRate) {
    for (const auto& [name, period] : kPeriods) {
      if (absl::StripAsciiWhitespace(parts.second) == name) {
        return {count, period};
      }
    }
  }
  rate.Fail(absl::StrCat("must be like 100/minute: 1 to ", kMaxRate,
                         " a second, minute, hour or day"));
}

void AddRule(const Field& entry, Policy& policy) {
  const Fields fields(entry, {"name", "certificate", "token", "socket", "keys",
                              "allow", "rate"});
  Rule rule;
  rule.line = entry.place.line + 1;
  const Field& name = fields.Require("name");
  rule.name = name.Text();
  if (!IsMadeOf(rule.name, "._-/ ")) {
    name.Fail("can hold only ASCII letters, digits, spaces and . _ - /");
  }
  if (std::ranges::count(policy.rules, rule.name, &Rule::name) > 0) {
    name.Fail("is that of an earlier rule");
  }
  ReadCaller(entry, fields, rule, policy);
  rule.keys = KeyPatterns(fields.Require("keys"));
  ReadPermissions(fields.Require("allow"), rule);
  if (const Field* rate = fields.Find("rate")) rule.rate = ReadRate(*rate);
  policy.rules.push_back(std::move(rule));
}

// An entry that no rule uses is ignored, so that deleting an issuer's last rule
// always takes effect.
void ReadIssuers(const Field& issuers, const fs::path& folder, Policy& policy) {
  std::set<std::string> seen;
  for (const Field& entry : issuers.Items("issuer")) {
    const Fields fields(entry, {"url", "keys-file", "ca-file"});
    const std::string url = IssuerUrl(fields.Require("url"));
    if (!seen.insert(url).second) entry.Fail("has an earlier one's url");
    if (fields.all().size() != 2) {
      entry.Fail("needs exactly one of keys-file and ca-file");
    }
    const Field* keys = fields.Find("keys-file");
    const fs::path file =
        folder / (keys != nullptr ? *keys : fields.Require("ca-file")).Text();
    const auto issuer = std::ranges::find(policy.issuers, url, &Issuer::url);
    if (issuer == policy.issuers.end()) continue;
    (keys != nullptr ? issuer->keys_file : issuer->ca_file) = file;
  }
}

Policy ReadDocument(const std::string& text, const fs::path& folder) {
  const std::vector<YAML::Node> documents = LoadYamlDocuments(text);
  for (size_t i = 1; i < documents.size(); ++i) {
    if (documents[i].IsNull()) continue;
    throw YAML::Exception(documents[i].Mark(), "a policy is one YAML document");
  }
  if (documents.empty() || documents[0].IsNull()) {
    throw YAML::Exception(YAML::Mark(),
                          "it is empty. To grant nothing, write \"rules: []\"");
  }
  CheckExpandedSize(documents[0]);
  const Fields fields({"policy", documents[0].Mark(), documents[0]},
                      {"rules", "issuers"});
  Policy policy;
  for (const Field& entry : fields.Require("rules").Items("rule")) {
    AddRule(entry, policy);
  }
  if (const Field* issuers = fields.Find("issuers")) {
    ReadIssuers(*issuers, folder, policy);
  }
  return policy;
}

}  // namespace

absl::StatusOr<Policy> ParsePolicy(const std::string& text,
                                   const fs::path& path) {
  const auto refuse = [&](const YAML::Exception& error,
                          std::string_view cause) {
    return absl::InvalidArgumentError(absl::StrCat(
        path.string(), ", line ", error.mark.line + 1, ": ", cause));
  };
  try {
    return ReadDocument(text, fs::absolute(path).parent_path());
  } catch (const YAML::ParserException& error) {
    const bool star = absl::StrContains(error.msg, "alias") ||
                      absl::StrContains(error.msg, "anchor");
    return refuse(
        error,
        absl::StrCat(
            "this is not valid YAML: ", Quoted(error.msg),
            star ? ". Put quotes round a pattern that starts with *" : ""));
  } catch (const YAML::Exception& error) {
    return refuse(error, error.msg);
  }
}

absl::StatusOr<Policy> ReadPolicy(const fs::path& path) {
  ABSL_ASSIGN_OR_RETURN(const WipedBytes file, ReadSmallFile(path));
  return ParsePolicy({file.begin(), file.end()}, path);
}

}  // namespace pqsign
