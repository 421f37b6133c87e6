#include "policy/pattern.h"

#include <cstddef>
#include <string_view>

namespace pqsign {

bool Matches(std::string_view pattern, std::string_view text) {
  constexpr size_t kNone = std::string_view::npos;
  size_t star = pattern.find('*');
  if (star == kNone) return pattern == text;
  if (!text.starts_with(pattern.substr(0, star))) return false;
  text.remove_prefix(star);
  pattern.remove_prefix(star + 1);

  // A piece between two stars is best taken at its first place, which leaves
  // the most for the rest. So nothing is ever tried twice.
  while ((star = pattern.find('*')) != kNone) {
    const size_t place = text.find(pattern.substr(0, star));
    if (place == kNone) return false;
    text.remove_prefix(place + star);
    pattern.remove_prefix(star + 1);
  }
  return text.ends_with(pattern);
}

}  // namespace pqsign
