// Fetching a small document.

#ifndef PQSIGN_COMMON_HTTPS_H_
#define PQSIGN_COMMON_HTTPS_H_

#include <chrono>
#include <filesystem>
#include <stop_token>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace pqsign {

// $SSL_CERT_FILE, or where Debian and most others keep their roots.
std::filesystem::path SystemRoots();

inline constexpr std::chrono::milliseconds kHttpsTimeout(10'000);

// Speaks only HTTPS, follows no redirect, and gives up at `timeout`, at 1 MiB,
// or within a second of `stop`. The error quotes nothing of the answer.
absl::StatusOr<std::string> HttpsGet(
    const std::string& url, const std::filesystem::path& roots,
    std::stop_token stop, const std::string& bearer = "",
    std::chrono::milliseconds timeout = kHttpsTimeout);

// Adds to the query of `url`, escaping `value`.
std::string WithParameter(std::string url, std::string_view name,
                          std::string_view value);

}  // namespace pqsign

#endif  // PQSIGN_COMMON_HTTPS_H_
