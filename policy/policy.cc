#include "policy/policy.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "policy/pattern.h"

namespace pqsign {
namespace {

bool MatchesAny(std::span<const std::string> patterns, std::string_view text) {
  return std::ranges::any_of(patterns, [text](const std::string& pattern) {
    return Matches(pattern, text);
  });
}

}  // namespace

bool Condition::MetBy(const Subject& subject) const {
  const auto [first, end] = subject.facts.equal_range(fact);
  return std::any_of(first, end, [this](const auto& entry) {
    return MatchesAny(patterns, entry.second);
  });
}

const Condition* Rule::FirstUnmet(const Subject& subject) const {
  for (const Condition& condition : conditions) {
    if (!condition.MetBy(subject)) return &condition;
  }
  return nullptr;
}

bool Rule::IsFor(const Subject& subject) const {
  return kind == subject.kind && FirstUnmet(subject) == nullptr;
}

bool Rule::Grants(Permission permission,
                  std::optional<std::string_view> key) const {
  const auto lists = [this](Permission wanted) {
    return permissions[static_cast<size_t>(wanted)];
  };
  const bool listed = permission == Permission::kRead || lists(permission);
  if (key) return listed && MatchesAny(keys, *key);
  // A batch is let in for its items, each of which then asks for itself.
  return listed ||
         (permission == Permission::kSign && lists(Permission::kSignMu));
}

}  // namespace pqsign
