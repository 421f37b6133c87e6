// What the daemon and its clients agree on about bearer tokens.

#ifndef PQSIGN_COMMON_BEARER_H_
#define PQSIGN_COMMON_BEARER_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace pqsign {

inline constexpr std::string_view kBearerPrefix = "Bearer ";

// gRPC starts to refuse calls at 8 KiB of headers in all.
inline constexpr size_t kMaxTokenSize = size_t{6} << 10;

// An issuer's clock may run this far ahead of ours. Expiry gets no grace.
inline constexpr int kIssuerSkewSeconds = 60;

// Starts an UNAVAILABLE error after which any call is safe to repeat.
inline constexpr std::string_view kAwaitingIssuer =
    "the daemon is waiting for the keys of the token's issuer";

// Fails if it is empty, too long, or has a character that no JWT has.
absl::Status CheckTokenText(std::string_view token);

// These two drop a byte order mark and the white space around the token.
absl::StatusOr<std::string> CleanToken(std::string_view text);
absl::StatusOr<std::string> ReadTokenFile(const std::string& path);

}  // namespace pqsign

#endif  // PQSIGN_COMMON_BEARER_H_
