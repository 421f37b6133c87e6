// A caller, as rules see it.

#ifndef PQSIGN_POLICY_SUBJECT_H_
#define PQSIGN_POLICY_SUBJECT_H_

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "absl/time/time.h"

namespace pqsign {

enum class SubjectKind : uint8_t { kSocket, kCertificate, kToken };

// As a policy spells them. Indexed by SubjectKind.
inline constexpr std::array<std::string_view, 3> kSubjectKindNames = {
    "socket", "certificate", "token"};

constexpr std::string_view NameOf(SubjectKind kind) {
  return kSubjectKindNames[static_cast<size_t>(kind)];
}

struct Subject {
  // The first value of a fact, or the empty string.
  std::string_view First(std::string_view name) const {
    const auto [first, end] = facts.equal_range(name);
    return first == end ? std::string_view() : first->second;
  }

  SubjectKind kind;

  // A socket's `name`; a certificate's `common-name`, `dns`, `uri` and
  // `sha256`; or a token's claims. A fact can have several values.
  std::multimap<std::string, std::string, std::less<>> facts = {};

  absl::Time expires = absl::InfiniteFuture();
};

inline Subject SubjectOfSocket(const std::string& name) {
  return {.kind = SubjectKind::kSocket, .facts = {{"name", name}}};
}

}  // namespace pqsign

#endif  // PQSIGN_POLICY_SUBJECT_H_
