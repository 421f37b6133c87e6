// Patterns for key names and claims.

#ifndef PQSIGN_POLICY_PATTERN_H_
#define PQSIGN_POLICY_PATTERN_H_

#include <string_view>

namespace pqsign {

// A * stands for any run of characters, even none. All else stands for itself,
// and the whole of `text` must match.
bool Matches(std::string_view pattern, std::string_view text);

}  // namespace pqsign

#endif  // PQSIGN_POLICY_PATTERN_H_
