// Sorts folders of segments into the logs of several replicas.

#ifndef PQSIGN_FORMATS_AUDIT_LOGS_H_
#define PQSIGN_FORMATS_AUDIT_LOGS_H_

#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "formats/audit/segments.h"

namespace pqsign {

// What some folders claim to hold. None of it has been verified.
struct FoundLog {
  std::vector<std::string> folders;
  std::vector<Segment> segments;  // In order, and not empty.
  std::string signer;             // A raw public key; empty if it names none.
};

// Each folder holds segments of one log, or is a data folder. All that name one
// signer are taken as one log, so two chains under one key cannot both pass.
absl::StatusOr<std::vector<FoundLog>> FindLogs(
    std::span<const std::string> folders);

// Fails if a segment is there twice: with DataLoss if the two differ, and with
// InvalidArgument if one is only a copy of the other.
absl::Status CheckNoTwins(const FoundLog& log);

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_AUDIT_LOGS_H_
