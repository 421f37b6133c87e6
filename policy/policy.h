// Who may do what with which keys. docs/access.md describes it.

#ifndef PQSIGN_POLICY_POLICY_H_
#define PQSIGN_POLICY_POLICY_H_

#include <bitset>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/permission.h"
#include "policy/subject.h"

namespace pqsign {

// Met if some value of the fact matches some pattern.
struct Condition {
  bool MetBy(const Subject& subject) const;

  std::string fact;
  std::vector<std::string> patterns;
};

struct Rate {
  bool operator==(const Rate&) const = default;

  int64_t count;
  std::chrono::seconds period;
};

struct Rule {
  // The first condition that `subject` fails, or null. It ignores `kind`.
  const Condition* FirstUnmet(const Subject& subject) const;
  bool IsFor(const Subject& subject) const;

  // With no `key`, whether it grants that on any key at all.
  bool Grants(Permission permission, std::optional<std::string_view> key) const;

  std::string name;
  int line = 0;

  SubjectKind kind = SubjectKind::kSocket;
  std::vector<Condition> conditions;  // A token's start with `iss` and `aud`.

  std::vector<std::string> keys;
  std::bitset<kPermissionNames.size()> permissions;
  std::optional<Rate> rate;
};

struct Issuer {
  std::string url;
  std::vector<std::string> audiences = {};  // Those that its rules name.

  // Each is absolute, or empty.
  std::filesystem::path keys_file = {};  // In place of discovery.
  std::filesystem::path ca_file = {};    // In place of the system's roots.
};

// The first rule that is for the caller and grants the action decides. With
// none, the action is denied.
struct Policy {
  std::vector<Rule> rules;
  std::vector<Issuer> issuers;
};

}  // namespace pqsign

#endif  // PQSIGN_POLICY_POLICY_H_
