#include "server/access/principal.h"

#include <iterator>
#include <set>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace pqsign {
namespace {

// What names a caller, in order of preference. Each kind has only its own.
std::string_view NameIn(const Subject& subject) {
  if (subject.kind == SubjectKind::kToken) return subject.First("sub");
  for (const char* fact : {"name", "uri", "common-name", "dns"}) {
    if (subject.facts.contains(fact)) return subject.First(fact);
  }
  return subject.First("sha256");
}

// What leads from a record to one certificate, or to one run of a job. A token
// can hold personal data, so of its other claims only those that a rule tested
// are recorded.
constexpr std::string_view kRecordedFacts[] = {
    "sha256",
    "iss",
    "jti",
    "repository_id",
    "workflow_ref",
    "sha",
    "run_id",
    "run_attempt",
    "actor_id",
    "project_id",
    "pipeline_id",
    "job_id",
    "kubernetes.io/pod/name",
    "kubernetes.io/pod/uid",
};

Identity IdentityOf(const Subject& subject, const Grants& grants) {
  std::set<std::string_view> recorded(std::begin(kRecordedFacts),
                                      std::end(kRecordedFacts));
  for (const auto& grant : grants) {
    if (subject.kind != SubjectKind::kToken) break;
    for (const Condition& condition : grant->rule.conditions) {
      recorded.insert(condition.fact);
    }
  }
  Identity identity = {absl::StrCat(NameOf(subject.kind), ":", NameIn(subject)),
                       {}};
  for (const std::string_view name : recorded) {
    const auto [first, end] = subject.facts.equal_range(name);
    if (first == end) continue;
    identity.claims.emplace_back(
        name, absl::StrJoin(first, end, ",", [](std::string* out, auto& fact) {
          out->append(fact.second);
        }));
  }
  return identity;
}

}  // namespace

Principal Principal::Of(const Subject& subject, const Grants& all) {
  Grants grants;
  for (const auto& grant : all) {
    if (grant->rule.IsFor(subject)) grants.push_back(grant);
  }
  return {.identity = IdentityOf(subject, grants),
          .grants = grants,
          .expires = subject.expires};
}

}  // namespace pqsign
