#include "server/config/host_port.h"

#include <cstdint>
#include <limits>
#include <optional>
#include <regex>
#include <string>
#include <string_view>

#include "absl/strings/numbers.h"

namespace pqsign {

std::optional<HostPort> HostPort::Parse(std::string_view text) {
  static const std::regex form(
      R"((?!unix:|unix-abstract:|vsock:))"
      R"(([A-Za-z0-9][A-Za-z0-9.-]{0,252}|\[[0-9A-Fa-f:.]{2,45}\]):(\d{1,5}))");
  std::match_results<std::string_view::const_iterator> match;
  uint32_t port = 0;
  if (!std::regex_match(text.begin(), text.end(), match, form) ||
      !absl::SimpleAtoi(match.str(2), &port) ||
      port > std::numeric_limits<uint16_t>::max()) {
    return std::nullopt;
  }
  return HostPort{.host = match.str(1), .port = static_cast<uint16_t>(port)};
}

}  // namespace pqsign
