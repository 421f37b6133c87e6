#include "formats/audit/logs.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "formats/audit/lines.h"
#include "formats/audit/record.h"

namespace pqsign {
namespace {

// Shows `wants_more` each record until it returns false. Whatever is wrong with
// the file is left for verifying to report.
void Skim(const Segment& segment,
          absl::FunctionRef<bool(const AuditRecord&)> wants_more) {
  ReadLines(segment.path.string(), [&](std::string_view line) {
    const std::optional<AuditRecord> record = AuditRecord::Parse(line);
    return !record || wants_more(*record) ? absl::OkStatus()
                                          : absl::CancelledError();
  }).IgnoreError();
}

std::string FirstSigner(std::span<const Segment> segments) {
  std::string signer;
  for (size_t i = 0; i < segments.size() && signer.empty(); ++i) {
    Skim(segments[i], [&](const AuditRecord& record) {
      if (record.event != kSignerEvent) return true;
      const absl::StatusOr<VerifyingKey> key = record.signer();
      if (key.ok()) signer = AsText(key->encoded());
      return signer.empty();
    });
  }
  return signer;
}

absl::StatusOr<FoundLog> ReadFolder(const std::string& name) {
  std::filesystem::path folder = name;
  std::error_code ignored;
  if (is_directory(folder / kAuditFolder, ignored)) folder /= kAuditFolder;
  ABSL_ASSIGN_OR_RETURN(const std::vector<Segment> segments,
                        ListSegments(folder));
  if (segments.empty()) {
    return absl::NotFoundError(absl::StrCat(
        folder.string(), " holds no audit log: no file has a name like ",
        SegmentName(1)));
  }
  return FoundLog{{name}, segments, FirstSigner(segments)};
}

bool Continues(const FoundLog& part, const FoundLog& log) {
  std::string previous;
  Skim(part.segments.front(), [&](const AuditRecord& record) {
    previous = record.previous_hash();
    return false;
  });
  bool found = false;
  Skim(log.segments.back(), [&](const AuditRecord& record) {
    found = record.hash == previous;
    return !found;
  });
  return found;
}

// The log that `part` belongs to, or the end of `logs`. A segment that was
// begun while the daemon was sealed may name no signer yet, so its chain must
// tell.
auto FindOwner(std::vector<FoundLog>& logs, const FoundLog& part) {
  if (!part.signer.empty()) {
    return std::ranges::find(logs, part.signer, &FoundLog::signer);
  }
  if (part.segments.front().first_seq == 1) return logs.end();
  if (logs.size() == 1) return logs.begin();
  return std::ranges::find_if(
      logs, [&](const FoundLog& log) { return Continues(part, log); });
}

// False if one file is the start of the other.
bool Diverge(const Segment& one, const Segment& other) {
  using Bytes = std::istreambuf_iterator<char>;
  std::ifstream first(one.path, std::ios::binary);
  std::ifstream second(other.path, std::ios::binary);
  const auto [left, right] =
      std::mismatch(Bytes(first), Bytes(), Bytes(second), Bytes());
  return left != Bytes() && right != Bytes();
}

}  // namespace

absl::StatusOr<std::vector<FoundLog>> FindLogs(
    std::span<const std::string> folders) {
  std::vector<FoundLog> parts;
  for (const std::string& folder : folders) {
    ABSL_ASSIGN_OR_RETURN(parts.emplace_back(), ReadFolder(folder));
  }
  std::ranges::stable_partition(
      parts, [](const FoundLog& part) { return !part.signer.empty(); });
  std::vector<FoundLog> logs;
  for (FoundLog& part : parts) {
    const auto log = FindOwner(logs, part);
    if (log == logs.end()) {
      logs.push_back(std::move(part));
      continue;
    }
    log->folders.push_back(part.folders.front());
    std::ranges::move(part.segments, std::back_inserter(log->segments));
    std::ranges::sort(log->segments);
  }
  return logs;
}

absl::Status CheckNoTwins(const FoundLog& log) {
  absl::Status copy;
  for (size_t i = 1; i < log.segments.size(); ++i) {
    const Segment& one = log.segments[i - 1];
    const Segment& other = log.segments[i];
    if (one.first_seq != other.first_seq) continue;
    const std::string both =
        absl::StrCat(one.path.string(), " and ", other.path.string());
    if (Diverge(one, other)) {
      return absl::DataLossError(absl::StrCat(
          both,
          " differ, under one key: one was rewritten, or two daemons "
          "ran from copies of one data folder"));
    }
    copy.Update(absl::InvalidArgumentError(
        absl::StrCat(both, " are the same segment. Name only one copy of it")));
  }
  return copy;
}

}  // namespace pqsign
