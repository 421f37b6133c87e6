#include "server/access/listing.h"

#include <cstddef>
#include <vector>

namespace pqsign {

bool KeepVisible(const Pass& pass, size_t limit, KeyPage& page) {
  // Only a pattern for every name matches this one.
  if (pass.May({Permission::kRead, "*"})) return true;

  // A damaged record's name cannot be trusted to say whose it is.
  page.unusable.clear();
  std::erase_if(page.keys, [&](const KeyInfo& key) {
    return !pass.May({Permission::kRead, key.name});
  });
  const bool more = !page.next_after.empty() || page.keys.size() > limit;
  if (page.keys.empty()) return !more;
  if (page.keys.size() > limit) page.keys.resize(limit);
  if (more) page.next_after = page.keys.back().name;
  return true;
}

}  // namespace pqsign
