// The shares of a seal key or a recovery key, and their text.
// docs/seal-and-backup.md gives the format.

#ifndef PQSIGN_FORMATS_SHARE_H_
#define PQSIGN_FORMATS_SHARE_H_

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/wiped_bytes.h"
#include "core/bytes.h"
#include "formats/custody.h"
#include "formats/shamir.h"

namespace pqsign {

// What all the shares of one secret have in common. None of it is secret.
struct ShareSet {
  enum class Purpose : uint8_t { kSeal = 1, kRecovery = 2 };

  bool operator==(const ShareSet&) const = default;

  Purpose purpose = Purpose::kSeal;
  uint8_t threshold = 0;
  std::array<uint8_t, kCustodyIdSize> id = {};
  // Only in recovery shares: the fingerprint of the key that signs backups.
  std::array<uint8_t, kFingerprintSize> signer = {};
};

struct Share {
  ShareSet set;
  shamir::Point point = {};
};

using Shares = std::vector<Share, WipingAllocator<Share>>;

// CheckSplit must accept the set's threshold and `count`.
Shares Split(const ShareSet& set, CustodySecret secret, int count);

// Adds `more` to `shares`. Fails with InvalidArgument if one is there already,
// or belongs to another set.
absl::Status Collect(std::span<const Share> more, Shares& shares);

// Takes what Collect gave. Fails with InvalidArgument if there are too few.
absl::Status Combine(std::span<const Share> shares, CustodySecret secret);

// A comment that says what it is, and one line.
WipedBytes FormatShare(const Share& share);

// Reads one share or several. Letter case, blanks, hyphens, line ends, anything
// outside ASCII and # comments make no difference. Fails with InvalidArgument,
// in words that never quote `text`.
absl::StatusOr<Shares> ParseShares(ByteView text);

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_SHARE_H_
