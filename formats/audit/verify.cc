#include "formats/audit/verify.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "common/input_file.h"
#include "core/keys.h"
#include "formats/audit/lines.h"
#include "formats/audit/record.h"
#include "formats/audit/segments.h"

namespace pqsign {
namespace {

class Verifier {
 public:
  Verifier(const AuditExpectations& expected,
           absl::FunctionRef<void(const AuditRecord&)> visit)
      : expected_(expected), visit_(visit) {}

  absl::StatusOr<AuditSummary> Run(std::span<const Segment> segments) {
    summary_.signer = expected_.signer;
    summary_.first_seq = segments.front().first_seq;
    accounted_through_ = summary_.last.seq = summary_.first_seq - 1;
    for (const Segment& segment : segments) {
      ABSL_RETURN_IF_ERROR(Read(segment, &segment == &segments.back()));
    }
    if (gap_) return absl::DataLossError(gap_->removed);
    ABSL_RETURN_IF_ERROR(CheckEnds());
    return summary_;
  }

 private:
  // The next record was not in its place. The rest of the log shows why.
  struct Gap {
    std::string place;
    std::string removed;
  };

  absl::Status Read(const Segment& segment, bool is_newest) {
    path_ = segment.path.string();
    line_number_ = 0;
    ABSL_ASSIGN_OR_RETURN(
        const std::string rest,
        ReadLines(path_, [this](std::string_view line) { return Take(line); }));
    // A segment is made with its first line whole, so that one is never torn.
    if (is_newest && line_number_ > 0 && !AuditRecord::Parse(rest)) {
      summary_.torn_bytes = rest.size();
      return absl::OkStatus();
    }
    return rest.empty() && line_number_ > 0 ? absl::OkStatus() : Take(rest);
  }

  absl::Status Take(std::string_view line) {
    ++line_number_;
    const std::optional<AuditRecord> record = AuditRecord::Parse(line);
    if (gap_) {
      if (!record || record->seq != next_seq()) return absl::OkStatus();
      return absl::DataLossError(
          absl::StrCat(gap_->place, ": record ", next_seq(),
                       " was reordered: it is now at ", Place()));
    }
    if (line_number_ == 1) {
      ABSL_RETURN_IF_ERROR(AboutFile(path_, CheckAuditFormat(line)));
    }
    if (!record) {
      return Bad(line.ends_with('\r')
                     ? "was edited: its line end was changed to CR LF"
                     : "was edited: this line is not a record");
    }
    if (record->seq < next_seq()) {
      return Bad(absl::StrCat("should be here, but record ", record->seq,
                              " is repeated"));
    }
    if (record->seq > next_seq()) {
      NoteGap(*record);
      return absl::OkStatus();
    }
    ABSL_RETURN_IF_ERROR(CheckLink(*record));
    ABSL_RETURN_IF_ERROR(CheckEvent(*record));
    summary_.last.seq = record->seq;
    summary_.last.hash = record->hash;
    visit_(*record);
    return absl::OkStatus();
  }

  void NoteGap(const AuditRecord& found) {
    gap_ = {Place(),
            absl::StrCat(Place(), ": record ", next_seq(),
                         " was removed: the next is record ", found.seq,
                         found.event == kSegmentEvent
                             ? ". If segments were moved, name their folder too"
                             : "")};
  }

  absl::Status CheckLink(const AuditRecord& record) {
    if ((line_number_ == 1) != (record.event == kSegmentEvent)) {
      return Bad(
          "was edited: a segment record begins each file, and only that");
    }
    // What came before is elsewhere. A checkpoint will vouch for this hash.
    if (record.seq == summary_.first_seq && record.seq > 1) {
      summary_.last.hash = summary_.previous_hash = record.previous_hash();
    }
    if (!record.Follows(summary_.last)) {
      return Bad("was edited: it does not match its hash");
    }
    if (expected_.anchor && expected_.anchor->seq == record.seq &&
        expected_.anchor->hash != record.hash) {
      return Bad("is not the anchor: the log was rewritten at or before it");
    }
    return absl::OkStatus();
  }

  absl::Status CheckEvent(const AuditRecord& record) {
    if (record.event == kSignerEvent) return CheckSigner(record);
    if (record.event == kCheckpointEvent) return CheckCheckpoint(record);
    if (record.event == kStartEvent) {
      // A new log's own first line is no inheritance.
      const uint64_t known = std::max<uint64_t>(accounted_through_, 1);
      if (summary_.last.seq > known) {
        summary_.inherited += summary_.last.seq - known;
        summary_.last_inherited_seq = summary_.last.seq;
      }
      accounted_through_ = summary_.last.seq;
    }
    return absl::OkStatus();
  }

  absl::Status CheckSigner(const AuditRecord& record) {
    ABSL_ASSIGN_OR_RETURN(const VerifyingKey key, record.signer(),
                          Bad("was edited: it holds no public key"));
    if (!summary_.signer) summary_.signer = key;
    if (std::ranges::equal(key.encoded(), summary_.signer->encoded())) {
      return absl::OkStatus();
    }
    return Bad(expected_.signer ? "names a signer other than the given key"
                                : "names a signer other than the log's first");
  }

  absl::Status CheckCheckpoint(const AuditRecord& record) {
    if (!summary_.signer ||
        !record.IsSignedBy(*summary_.signer, summary_.last)) {
      return Bad(absl::StrCat(
          "is a checkpoint whose signature does not verify: a record from ",
          summary_.last_checkpoint ? summary_.last_checkpoint->seq + 1
                                   : summary_.first_seq,
          " on was rewritten"));
    }
    summary_.last_checkpoint = record.head();
    summary_.last_checkpoint_time = record.time;
    accounted_through_ = record.seq;
    return absl::OkStatus();
  }

  absl::Status CheckEnds() const {
    if (expected_.signer && !summary_.last_checkpoint) {
      return absl::DataLossError(
          "the log has no checkpoint, so the given key vouches for none of it");
    }
    if (!expected_.anchor) return absl::OkStatus();
    if (expected_.anchor->seq > summary_.last.seq) {
      return absl::DataLossError(absl::StrCat(
          "the tail was cut: the log ends at record ", summary_.last.seq,
          ", and the anchor is record ", expected_.anchor->seq));
    }
    if (expected_.anchor->seq + 1 < summary_.first_seq) {
      return absl::DataLossError(absl::StrCat(
          "the log begins at record ", summary_.first_seq,
          ", after the anchor. If segments were moved, name their folder too"));
    }
    return absl::OkStatus();
  }

  uint64_t next_seq() const { return summary_.last.seq + 1; }
  std::string Place() const { return absl::StrCat(path_, ":", line_number_); }
  absl::Status Bad(std::string_view problem) const {
    return absl::DataLossError(
        absl::StrCat(Place(), ": record ", next_seq(), " ", problem));
  }

  const AuditExpectations& expected_;
  absl::FunctionRef<void(const AuditRecord&)> visit_;
  AuditSummary summary_;
  uint64_t accounted_through_ = 0;  // As signed, or as inherited.
  std::optional<Gap> gap_;
  std::string path_;
  uint64_t line_number_ = 0;
};

}  // namespace

absl::StatusOr<AuditSummary> VerifyAuditLog(
    std::span<const Segment> segments, const AuditExpectations& expected,
    absl::FunctionRef<void(const AuditRecord&)> visit) {
  return Verifier(expected, visit).Run(segments);
}

}  // namespace pqsign
