#include "server/audit/journal.h"

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/memory/memory.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "formats/audit/entry.h"
#include "formats/audit/record.h"
#include "formats/audit/segments.h"
#include "server/audit/checkpoint_key.h"
#include "server/audit/segment_file.h"
#include "server/system/files.h"

namespace pqsign {

Journal::Journal(std::filesystem::path folder, size_t segment_size,
                 const CheckpointKey& key, std::unique_ptr<SegmentFile> segment)
    : folder_(std::move(folder)),
      segment_size_(segment_size),
      key_(key),
      segment_(std::move(segment)) {}

absl::StatusOr<std::unique_ptr<Journal>> Journal::Open(
    const std::filesystem::path& folder, size_t segment_size,
    const CheckpointKey& key) {
  std::vector<Segment> segments;
  if (Exists(folder)) {
    ABSL_ASSIGN_OR_RETURN(segments, ListSegments(folder));
  }
  // A second chain under one key would let either pass for the whole log.
  if (segments.empty() && Exists(key.file())) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the audit log is missing from ", folder.string(),
        ". Put its newest segment back, or move ", key.file().string(),
        " away to begin a new log under a new key"));
  }
  ABSL_ASSIGN_OR_RETURN(std::unique_ptr<SegmentFile> segment,
                        segments.empty()
                            ? SegmentFile::Create(folder, {})
                            : SegmentFile::Open(segments.back().path));
  // Nor would one chain under two keys ever verify.
  if (segment->was_signed() && !Exists(key.file())) {
    return absl::FailedPreconditionError(
        absl::StrCat("the audit key ", key.file().string(),
                     " is missing. Put it back, or move ", folder.string(),
                     " away to begin a new log under a new key"));
  }
  return absl::WrapUnique(
      new Journal(folder, segment_size, key, std::move(segment)));
}

absl::Status Journal::Commit(std::span<const AuditEntry> entries, bool sign) {
  if (entries.empty() && (ends_signed_ || !sign)) return absl::OkStatus();
  if (segment_->deleted() ||
      (ends_signed_ && segment_->size() >= segment_size_)) {
    ABSL_ASSIGN_OR_RETURN(segment_,
                          SegmentFile::Create(folder_, segment_->head()));
    names_signer_ = ends_signed_ = false;
  }
  ChainHead head = segment_->head();
  lines_.clear();
  for (const AuditEntry& entry : entries) head.Append(entry, lines_);
  const bool fills = segment_->size() + lines_.size() >= segment_size_;
  const bool is_signed =
      (sign || fills || !names_signer_) && AddCheckpoint(head);
  if (lines_.empty()) return absl::OkStatus();

  ABSL_RETURN_IF_ERROR(segment_->Append(lines_, head));
  ends_signed_ = is_signed;
  names_signer_ |= is_signed;
  return absl::OkStatus();
}

bool Journal::AddCheckpoint(ChainHead& head) {
  const std::optional<VerifyingKey> signer = key_.public_key();
  if (!signer) return false;
  if (!names_signer_) head.Append(SignerEntry(*signer), lines_);
  AuditEntry entry(kCheckpointEvent);
  const std::optional<std::string> signature =
      key_.Sign(head.CheckpointMessage(entry));
  if (!signature) return false;
  head.Append(entry.Base64("signature", AsBytes(*signature)), lines_);
  return true;
}

}  // namespace pqsign
