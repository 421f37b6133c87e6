// The newest segment of the audit log, open for appending.

#ifndef PQSIGN_SERVER_AUDIT_SEGMENT_FILE_H_
#define PQSIGN_SERVER_AUDIT_SEGMENT_FILE_H_

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "formats/audit/record.h"
#include "server/system/descriptor.h"

namespace pqsign {

class SegmentFile {
 public:
  // Makes the segment that follows `previous`. A crash leaves it absent, or
  // with its first line whole.
  static absl::StatusOr<std::unique_ptr<SegmentFile>> Create(
      const std::filesystem::path& folder, ChainHead previous);

  // Finds the last record, and changes nothing. The next Append replaces a torn
  // last line.
  static absl::StatusOr<std::unique_ptr<SegmentFile>> Open(
      const std::filesystem::path& path);

  // Returns once `lines`, whose last record is `head`, are on disk. After a
  // failure they do not count, and the next Append replaces what is left.
  absl::Status Append(std::string_view lines, const ChainHead& head);

  const ChainHead& head() const { return head_; }
  size_t size() const { return size_; }
  size_t torn_bytes() const { return torn_bytes_; }

  // Whether Open saw a checkpoint near the end.
  bool was_signed() const { return was_signed_; }

  // Whether an Append found that someone had deleted or replaced the file.
  bool deleted() const { return deleted_; }

 private:
  SegmentFile(std::filesystem::path path, Descriptor file);

  absl::Status FindHead();

  std::filesystem::path path_;
  Descriptor file_;
  ChainHead head_;
  size_t size_ = 0;  // Up to the end of the last record, without its line end.
  size_t torn_bytes_ = 0;
  bool end_is_unknown_ = true;
  bool was_signed_ = false;
  bool deleted_ = false;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_AUDIT_SEGMENT_FILE_H_
