#ifndef PQSIGN_COMMON_VERSION_H_
#define PQSIGN_COMMON_VERSION_H_

#include <string_view>

namespace pqsign {

// The release and the commit, such as "0.1.0+6abb27c0a1b2". It ends in ".dirty"
// if tracked files had been changed.
extern const std::string_view kVersion;

}  // namespace pqsign

#endif  // PQSIGN_COMMON_VERSION_H_
