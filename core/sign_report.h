// What it took to make one signature.

#ifndef PQSIGN_CORE_SIGN_REPORT_H_
#define PQSIGN_CORE_SIGN_REPORT_H_

#include <array>
#include <cstdint>
#include <string_view>

namespace pqsign {

// The checks of FIPS 204's Algorithm 7, lines 23 and 28, in the order that we
// make them. An attempt is rejected by the first that fails.
enum class Rejection : uint8_t { kR0, kZ, kCt0, kHint };

// Indexed by Rejection.
inline constexpr std::array<std::string_view, 4> kRejectionNames = {
    "r0", "z", "ct0", "hint"};

struct SignReport {
  // Up to and including the winning attempt. Speculative ones never count.
  uint32_t attempts = 0;
  // Indexed by Rejection. They add up to attempts - 1.
  std::array<uint32_t, kRejectionNames.size()> rejections = {};
};

}  // namespace pqsign

#endif  // PQSIGN_CORE_SIGN_REPORT_H_
