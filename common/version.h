#ifndef PQSIGN_COMMON_VERSION_H_
#define PQSIGN_COMMON_VERSION_H_

#include <string_view>

namespace pqsign {

inline constexpr std::string_view kVersion = "0.1.0";

}  // namespace pqsign

#endif  // PQSIGN_COMMON_VERSION_H_
