#include "formats/audit/segments.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <system_error>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace pqsign {

std::string SegmentName(uint64_t first_seq) {
  return absl::StrCat(absl::Dec(first_seq, absl::kZeroPad16), ".jsonl");
}

absl::StatusOr<std::vector<Segment>> ListSegments(
    const std::filesystem::path& folder) {
  std::vector<Segment> segments;
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder, error), end;
       file != end; file.increment(error)) {
    uint64_t seq = 0;
    if (absl::SimpleAtoi(file->path().stem().native(), &seq) && seq > 0 &&
        file->path().filename() == SegmentName(seq)) {
      segments.push_back({seq, file->path()});
    }
  }
  if (error) return absl::ErrnoToStatus(error.value(), folder.string());
  std::ranges::sort(segments);
  return segments;
}

}  // namespace pqsign
