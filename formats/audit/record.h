// One line of the audit log, and the hash that chains it to the one before.
// docs/audit.md gives the format.

#ifndef PQSIGN_FORMATS_AUDIT_RECORD_H_
#define PQSIGN_FORMATS_AUDIT_RECORD_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "formats/audit/entry.h"

namespace pqsign {

// A segment with a higher number is refused.
inline constexpr uint64_t kAuditFormat = 1;

// Over twice what the largest batch of the worst names takes.
inline constexpr size_t kMaxAuditRecordSize = size_t{2} << 20;

// The events that give the log its structure.
inline constexpr std::string_view kSegmentEvent = "segment";
inline constexpr std::string_view kStartEvent = "start";
inline constexpr std::string_view kSignerEvent = "signer";
inline constexpr std::string_view kCheckpointEvent = "checkpoint";

inline constexpr std::string_view kCheckpointAlgorithm = "ML-DSA-65";
inline constexpr std::string_view kCheckpointContext = "pqsign audit log";

// A record's number and hash, which together stand for the log up to it.
struct ChainHead {
  // Adds the line of the next record to `out`, and moves on to it.
  void Append(const AuditEntry& entry, std::string& out);

  // What the next record signs, if it is a checkpoint that so far has `entry`.
  std::string CheckpointMessage(const AuditEntry& entry) const;

  bool operator==(const ChainHead&) const = default;

  uint64_t seq = 0;
  std::string hash = std::string(64, '0');  // In hex.
};

AuditEntry SegmentEntry(const ChainHead& previous);
AuditEntry SignerEntry(const VerifyingKey& key);

// A view of a line. The frame has a fixed layout, so reading it takes no JSON
// parser.
struct AuditRecord {
  // Returns nothing unless `line`, without its end, has a record's frame.
  static std::optional<AuditRecord> Parse(std::string_view line);

  ChainHead head() const { return {seq, std::string(hash)}; }
  bool Follows(const ChainHead& previous) const;

  // Each is for records of one event.
  std::string_view previous_hash() const;
  absl::StatusOr<VerifyingKey> signer() const;
  bool IsSignedBy(const VerifyingKey& key, const ChainHead& previous) const;

  std::string_view line;
  uint64_t seq = 0;
  std::string_view time;
  std::string_view event;
  std::string_view hash;
};

// Fails with FailedPrecondition if a segment's first line names a newer format.
// It assumes nothing else about that line, which such a format may change.
absl::Status CheckAuditFormat(std::string_view first_line);

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_AUDIT_RECORD_H_
