#include "client/cli/audit.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/program.h"
#include "common/input_file.h"
#include "formats/audit/entry.h"
#include "formats/audit/record.h"
#include "formats/audit/segments.h"
#include "formats/audit/verify.h"
#include "formats/public_key.h"
#include "nlohmann/json.hpp"

namespace pqsign {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kConsistencyOnly =
    "Checked consistency only: whoever can rewrite the log can sign it with "
    "another key. Pin the signer with --public-key.";

// Each folder holds segments, or is a data folder.
absl::StatusOr<std::vector<Segment>> FindSegments(
    const std::vector<std::string>& folders) {
  std::vector<Segment> all;
  for (std::filesystem::path folder : folders) {
    std::error_code ignored;
    if (is_directory(folder / kAuditFolder, ignored)) folder /= kAuditFolder;
    ABSL_ASSIGN_OR_RETURN(const std::vector<Segment> segments,
                          ListSegments(folder));
    if (segments.empty()) {
      return absl::NotFoundError(absl::StrCat(
          folder.string(), " holds no audit log: no file has a name like ",
          SegmentName(1)));
    }
    all.insert(all.end(), segments.begin(), segments.end());
  }
  std::ranges::sort(all);
  const auto twin = std::ranges::adjacent_find(all, {}, &Segment::first_seq);
  if (twin == all.end()) return all;
  return absl::InvalidArgumentError(
      absl::StrCat(twin[0].path.string(), " and ", twin[1].path.string(),
                   " are the same segment. Name one log, and one copy of it"));
}

absl::StatusOr<ChainHead> ParseAnchor(std::string_view text) {
  const std::pair<std::string_view, std::string_view> parts =
      absl::StrSplit(absl::StripAsciiWhitespace(text), absl::MaxSplits(':', 1));
  ChainHead anchor;
  if (!absl::SimpleAtoi(parts.first, &anchor.seq) ||
      parts.second.size() != anchor.hash.size()) {
    return absl::InvalidArgumentError(
        "--anchor must be SEQ:HASH, as an earlier `audit verify` printed it");
  }
  anchor.hash = absl::AsciiStrToLower(parts.second);
  return anchor;
}

// Verifies the log, showing each record to `visit`, and only then reports.
Outcome Examine(
    const AuditArguments& arguments,
    absl::FunctionRef<Outcome(const AuditSummary&)> report,
    absl::FunctionRef<void(const AuditRecord&)> visit = [](const AuditRecord&) {
    }) {
  AuditExpectations expected;
  if (const auto& path = arguments.public_key_file) {
    ABSL_ASSIGN_OR_RETURN(const WipedBytes file, ReadSmallFile(*path));
    ABSL_ASSIGN_OR_RETURN(expected.signer, ParsePublicKey(file),
                          AboutFile(*path, _));
  }
  if (arguments.anchor) {
    ABSL_ASSIGN_OR_RETURN(expected.anchor, ParseAnchor(*arguments.anchor));
  }
  ABSL_ASSIGN_OR_RETURN(const std::vector<Segment> segments,
                        FindSegments(arguments.folders));
  const absl::StatusOr<AuditSummary> summary =
      VerifyAuditLog(segments, expected, visit);
  if (summary.ok()) return report(*summary);
  if (!absl::IsDataLoss(summary.status())) return summary.status();
  Complain(summary.status().message());
  return Verdict::kNotVerified;
}

void PrintSummary(const AuditSummary& log, bool pinned) {
  std::cout << "OK: records " << log.first_seq << " to " << log.last.seq << "\n"
            << (pinned ? "Signed by the given key." : kConsistencyOnly) << "\n";
  if (log.first_seq > 1) {
    std::cout << "Records before " << log.first_seq
              << " are not here. Name their folder too, to check them.\n";
  }
  if (log.inherited > 0) {
    std::cout << log.inherited << " records, the last being "
              << log.last_inherited_seq
              << ", were unsigned when the daemon next started, as after a "
                 "crash. Nothing vouches for them before that start.\n";
  }
  const uint64_t first_unsigned =
      log.last_checkpoint ? log.last_checkpoint->seq + 1 : log.first_seq;
  if (first_unsigned <= log.last.seq) {
    std::cout << "Records " << first_unsigned << " to " << log.last.seq
              << " are chained, but no checkpoint signs them yet.\n";
  }
  if (log.torn_bytes > 0) {
    std::cout << "The last line is torn (" << log.torn_bytes
              << " bytes), as a crash leaves it. That is not tampering.\n";
  }
  if (log.last_checkpoint) {
    std::cout << "Last checkpoint: " << Printable(log.last_checkpoint_time)
              << "\nAnchor: " << log.last_checkpoint->seq << ":"
              << log.last_checkpoint->hash << "\n";
  }
}

// The record with only its items that have `challenge`, or null if none has. A
// claim or a key's name may hold the same text, so a search is not enough.
Json Narrow(std::string_view line, const std::string& challenge) {
  if (line.find(challenge) == std::string_view::npos) return nullptr;
  Json record = Json::parse(line, nullptr, /*allow_exceptions=*/false);
  if (!record.contains("items")) return nullptr;
  Json items = Json::array();
  for (const Json& item : record["items"]) {
    if (item.contains("challenge") && item["challenge"] == challenge) {
      items.push_back(item);
    }
  }
  if (items.empty()) return nullptr;
  record["items"] = std::move(items);
  return record;
}

}  // namespace

Outcome VerifyAudit(const AuditArguments& arguments) {
  return Examine(arguments, [&](const AuditSummary& log) {
    PrintSummary(log, arguments.public_key_file.has_value());
    return Verdict::kSuccess;
  });
}

Outcome PrintAuditKey(const AuditArguments& arguments) {
  return Examine(arguments, [](const AuditSummary& log) -> Outcome {
    if (!log.signer) {
      return absl::NotFoundError(
          "the log names no signer yet: unseal the daemon first");
    }
    std::cout << PublicKeyToPem(log.signer->algorithm(), log.signer->encoded());
    return Verdict::kSuccess;
  });
}

Outcome FindWhoSigned(const AuditArguments& arguments) {
  const std::string& path = arguments.signature_file;
  ABSL_ASSIGN_OR_RETURN(const WipedBytes signature, ReadSmallFile(path));
  if (std::ranges::all_of(signature, absl::ascii_isascii)) {
    return absl::InvalidArgumentError(absl::StrCat(
        path, " is empty or text, not a raw signature. Decode it first"));
  }
  const std::string challenge = ChallengeOf(signature);

  // Deterministic signing can repeat a signature, so there may be several.
  std::vector<Json> found;
  size_t settled = 0;
  const auto visit = [&](const AuditRecord& record) {
    if (record.event == kCheckpointEvent || record.event == kStartEvent) {
      for (; settled < found.size(); ++settled) {
        found[settled]["checkpoint"] =
            record.event == kStartEvent ? "unsigned at a restart" : "signed";
      }
    } else if (Json match = Narrow(record.line, challenge); !match.is_null()) {
      found.emplace_back(std::move(match))["checkpoint"] = "not signed yet";
    }
  };
  const auto report = [&](const AuditSummary& log) {
    if (found.empty()) {
      Complain(absl::StrCat(path, " is not in records ", log.first_seq, " to ",
                            log.last.seq));
      return Verdict::kNotVerified;
    }
    for (const Json& record : found) {
      std::cout << record.dump(2, ' ', /*ensure_ascii=*/true) << "\n";
    }
    if (!arguments.public_key_file) Complain(kConsistencyOnly);
    return Verdict::kSuccess;
  };
  return Examine(arguments, report, visit);
}

}  // namespace pqsign
