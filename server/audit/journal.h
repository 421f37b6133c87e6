// Turns entries into a durable chain of records, with its checkpoints and its
// segments.

#ifndef PQSIGN_SERVER_AUDIT_JOURNAL_H_
#define PQSIGN_SERVER_AUDIT_JOURNAL_H_

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "formats/audit/entry.h"
#include "formats/audit/record.h"
#include "server/audit/checkpoint_key.h"
#include "server/audit/segment_file.h"

namespace pqsign {

// For one thread at a time.
class Journal {
 public:
  // Goes on from the newest segment, or begins a log if `key` has never been
  // made. A segment is closed once it has `segment_size` bytes.
  static absl::StatusOr<std::unique_ptr<Journal>> Open(
      const std::filesystem::path& folder, size_t segment_size,
      const CheckpointKey& key);

  // Writes all of `entries` with one sync, or none. A checkpoint follows them
  // if the key is loaded, and `sign` is set or a segment begins or ends here.
  // Must run on a LockedThread.
  absl::Status Commit(std::span<const AuditEntry> entries, bool sign);

  const std::filesystem::path& folder() const { return folder_; }
  const SegmentFile& segment() const { return *segment_; }

 private:
  Journal(std::filesystem::path folder, size_t segment_size,
          const CheckpointKey& key, std::unique_ptr<SegmentFile> segment);

  // Returns false if the key is not loaded.
  bool AddCheckpoint(ChainHead& head);

  const std::filesystem::path folder_;
  const size_t segment_size_;
  const CheckpointKey& key_;
  std::unique_ptr<SegmentFile> segment_;
  bool names_signer_ = false;  // Whether this run has, in this segment.
  bool ends_signed_ = false;
  std::string lines_;  // Of one commit. Kept so that its memory is reused.
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_AUDIT_JOURNAL_H_
