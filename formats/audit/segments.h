// The files of an audit log. Each is named after its first record.

#ifndef PQSIGN_FORMATS_AUDIT_SEGMENTS_H_
#define PQSIGN_FORMATS_AUDIT_SEGMENTS_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace pqsign {

// Inside the daemon's data folder.
inline constexpr std::string_view kAuditFolder = "audit";
inline constexpr std::string_view kAuditKeyFile = "audit.key";

struct Segment {
  auto operator<=>(const Segment&) const = default;

  uint64_t first_seq = 0;
  std::filesystem::path path;
};

std::string SegmentName(uint64_t first_seq);

// Oldest first. Files with other names are left out.
absl::StatusOr<std::vector<Segment>> ListSegments(
    const std::filesystem::path& folder);

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_AUDIT_SEGMENTS_H_
