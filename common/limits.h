// The API's limits that clients need to know. docs/api.md lists all of them.

#ifndef PQSIGN_COMMON_LIMITS_H_
#define PQSIGN_COMMON_LIMITS_H_

#include <cstddef>

namespace pqsign {

// Of one message, or of one chunk of an upload.
inline constexpr size_t kMaxMessageSize = size_t{16} << 20;

// Of one encoded request: the largest message, and room for all else.
inline constexpr int kMaxRequestSize = kMaxMessageSize + (1 << 20);

// So that a reply of the largest signatures fits a stock client's 4 MiB.
inline constexpr int kMaxBatchSize = 512;

// So that a page of the largest public keys does too.
inline constexpr int kMaxPageSize = 500;

// Of one key, not counting the destroyed. So they fit one reply.
inline constexpr int kMaxLiveVersions = kMaxPageSize;

// In progress at once. A client holds back the rest.
inline constexpr int kMaxCallsPerConnection = 256;

}  // namespace pqsign

#endif  // PQSIGN_COMMON_LIMITS_H_
