#include "client/cli/policy.h"

#include <algorithm>
#include <iostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "common/bearer.h"
#include "common/input_file.h"
#include "policy/certificate.h"
#include "policy/policy.h"
#include "policy/policy_file.h"
#include "policy/token.h"

namespace pqsign {
namespace {

absl::StatusOr<Subject> ReadCertificate(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const WipedBytes file, ReadSmallFile(path));
  ABSL_ASSIGN_OR_RETURN(Subject subject, SubjectOfCertificate(file),
                        AboutFile(path, _));
  return subject;
}

absl::StatusOr<Subject> ReadToken(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(const std::string text, ReadTokenFile(path));
  ABSL_ASSIGN_OR_RETURN(const UnverifiedToken token, DecodeToken(text),
                        AboutFile(path, _));
  return token.subject;
}

absl::StatusOr<Subject> ReadCaller(const PolicyArguments& arguments) {
  if (arguments.socket) return SubjectOfSocket(*arguments.socket);
  if (arguments.token_file) return ReadToken(*arguments.token_file);
  if (arguments.certificate_file) {
    return ReadCertificate(*arguments.certificate_file);
  }
  if (arguments.claims.empty()) {
    return absl::InvalidArgumentError(
        "--key needs a caller: --certificate, --token, --claim or --socket");
  }
  Subject subject = {.kind = SubjectKind::kToken};
  for (const std::string& claim : arguments.claims) {
    const std::pair<std::string, std::string> fact =
        absl::StrSplit(claim, absl::MaxSplits('=', 1));
    if (fact.second.empty()) {
      return absl::InvalidArgumentError("--claim takes NAME=VALUE");
    }
    subject.facts.insert(fact);
  }
  return subject;
}

absl::StatusOr<Permission> FindPermission(std::string_view name) {
  const auto found = std::ranges::find(kGrantableNames, name);
  if (found == kGrantableNames.end()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "--operation must be one of ", absl::StrJoin(kGrantableNames, ", ")));
  }
  return static_cast<Permission>(found - kGrantableNames.begin());
}

std::string Mismatch(const Condition& condition, const Subject& subject) {
  std::vector<std::string_view> values;
  for (const auto& [name, value] : subject.facts) {
    if (name == condition.fact) values.push_back(value);
  }
  return absl::StrCat("needs ", condition.fact, " ",
                      absl::StrJoin(condition.patterns, " or "),
                      ", and the caller has ",
                      values.empty() ? "none" : absl::StrJoin(values, " and "));
}

// For a rule that does not allow the action.
std::string WhyNot(const Rule& rule, const Subject& subject,
                   Permission permission, std::string_view key) {
  if (rule.kind != subject.kind) {
    return absl::StrCat("is for a ", NameOf(rule.kind));
  }
  if (const Condition* unmet = rule.FirstUnmet(subject)) {
    return Mismatch(*unmet, subject);
  }
  if (!rule.Grants(Permission::kRead, key)) {
    return absl::StrCat("covers only ", absl::StrJoin(rule.keys, ", "));
  }
  return absl::StrCat("does not allow ", NameOf(permission));
}

void Say(const Rule& rule, std::string_view text) {
  std::cout << "Rule \"" << rule.name << "\" (line " << rule.line << ") "
            << Printable(text) << ".\n";
}

Verdict Explain(const Policy& policy, const Subject& subject,
                Permission permission, std::string_view key) {
  if (subject.expires <= absl::Now()) {
    std::cout << "The " << NameOf(subject.kind)
              << " has expired. If it had not:\n";
  }
  for (const Rule& rule : policy.rules) {
    if (!rule.IsFor(subject) || !rule.Grants(permission, key)) {
      Say(rule, WhyNot(rule, subject, permission, key));
      continue;
    }
    Say(rule, rule.rate
                  ? absl::StrCat("allows it, ", rule.rate->count, " times in ",
                                 rule.rate->period.count(), " s")
                  : "allows it");
    std::cout << "ALLOWED\n";
    return Verdict::kSuccess;
  }
  std::cout << "DENIED\n";
  return Verdict::kNotVerified;
}

}  // namespace

Outcome CheckPolicy(const PolicyArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const Policy policy, ReadPolicy(arguments.file));
  if (!arguments.key) {
    std::cout << Printable(arguments.file)
              << ": OK. Rules: " << policy.rules.size()
              << ". Issuers: " << policy.issuers.size() << ".\n";
    return Verdict::kSuccess;
  }
  ABSL_ASSIGN_OR_RETURN(const Permission permission,
                        FindPermission(arguments.operation));
  ABSL_ASSIGN_OR_RETURN(const Subject subject, ReadCaller(arguments));
  return Explain(policy, subject, permission, *arguments.key);
}

}  // namespace pqsign
