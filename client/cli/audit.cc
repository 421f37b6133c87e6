#include "client/cli/audit.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "client/cli/audit_check.h"
#include "client/program.h"
#include "common/input_file.h"
#include "formats/audit/entry.h"
#include "formats/audit/record.h"
#include "formats/audit/verify.h"
#include "formats/public_key.h"
#include "nlohmann/json.hpp"

namespace pqsign {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kConsistencyOnly =
    "Checked consistency only: whoever can rewrite the log can sign it with "
    "another key. Pin the signer with --public-key.";

constexpr std::string_view kWhatMatched =
    "only the first 32 bytes: check the signature with `pqsign verify`";

bool Passed(const AuditFindings& findings) {
  return findings.outcome.ok() && *findings.outcome == Verdict::kSuccess;
}

void PrintSummary(const AuditSummary& log, bool pinned) {
  std::cout << "OK: records " << log.first_seq << " to " << log.last.seq << "\n"
            << (pinned ? "Signed by the given key." : kConsistencyOnly) << "\n";
  if (log.first_seq > 1) {
    std::cout << "Records before " << log.first_seq
              << " are not here. Name their folder too, to check them.\n";
  }
  if (log.inherited == 1) {
    std::cout << "Record " << log.last_inherited_seq
              << " was unsigned when the daemon next started, as after a "
                 "crash. Nothing vouches for it before that start.\n";
  } else if (log.inherited > 1) {
    std::cout << log.inherited << " records, the last being "
              << log.last_inherited_seq
              << ", were unsigned when the daemon next started, as after a "
                 "crash. Nothing vouches for them before that start.\n";
  }
  const uint64_t first_unsigned =
      log.last_checkpoint ? log.last_checkpoint->seq + 1 : log.first_seq;
  if (first_unsigned == log.last.seq) {
    std::cout << "Record " << first_unsigned
              << " is chained, but no checkpoint signs it yet.\n";
  } else if (first_unsigned < log.last.seq) {
    std::cout << "Records " << first_unsigned << " to " << log.last.seq
              << " are chained, but no checkpoint signs them yet.\n";
  }
  if (log.torn_bytes > 0) {
    std::cout << "The last line is torn (" << log.torn_bytes
              << (log.torn_bytes == 1 ? " byte" : " bytes")
              << "), as a crash leaves it. That is not tampering.\n";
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

// Collects the records of one signature. Deterministic signing can repeat a
// signature, so there may be several.
struct Search {
  void Take(const std::string& log, const AuditRecord& record) {
    if (record.event == kCheckpointEvent) {
      Settle(log, "signed");
    } else if (record.event == kStartEvent) {
      Settle(log, "unsigned at a restart");
    } else if (Json match = Narrow(record.line, challenge); !match.is_null()) {
      match.erase("log");
      if (!log.empty()) match["log"] = log;
      match["matched"] = kWhatMatched;
      found.emplace_back(std::move(match))["checkpoint"] = "not signed yet";
    }
  }

  // One log's checkpoint says nothing of the end of the log before it.
  void Settle(const std::string& log, const char* state) {
    for (; settled < found.size(); ++settled) {
      Json& record = found[settled];
      if (record.value("log", "") == log) record["checkpoint"] = state;
    }
  }

  std::string challenge;
  std::vector<Json> found = {};
  size_t settled = 0;
};

}  // namespace

Outcome VerifyAudit(const AuditArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const AuditFindings findings,
                        CheckLogs(arguments, Extent::kFromStart));
  std::string_view gap;
  for (const GoodLog& log : findings.good) {
    // With no name above it, an OK would seem to be the verdict.
    if (log.name.empty() && !Passed(findings)) break;
    if (!log.name.empty()) {
      std::cout << gap << "Log: " << Printable(log.name) << "\n";
    }
    PrintSummary(log.summary, !arguments.public_key_files.empty());
    gap = "\n";
  }
  if (Passed(findings) && findings.good.size() > 1) {
    std::cout << "\nAll " << findings.good.size() << " logs verify.\n";
  }
  return findings.outcome;
}

Outcome PrintAuditKey(const AuditArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const AuditFindings findings,
                        CheckLogs(arguments, Extent::kAnyPart));
  if (!Passed(findings)) return findings.outcome;
  std::string keys;
  for (const auto& [name, log] : findings.good) {
    if (!log.signer) {
      return absl::NotFoundError(
          absl::StrCat("the log", name.empty() ? "" : " in ", name,
                       " names no signer yet: unseal the daemon first"));
    }
    keys += PublicKeyToPem(log.signer->algorithm(), log.signer->encoded());
  }
  std::cout << keys;
  return Verdict::kSuccess;
}

Outcome FindWhoSigned(const AuditArguments& arguments) {
  const std::string& path = arguments.signature_file;
  ABSL_ASSIGN_OR_RETURN(const WipedBytes signature, ReadSmallFile(path));
  if (std::ranges::all_of(signature, absl::ascii_isascii)) {
    return absl::InvalidArgumentError(absl::StrCat(
        path, " is empty or text, not a raw signature. Decode it first"));
  }
  Search search = {.challenge = ChallengeOf(signature)};
  const auto visit = [&](const std::string& log, const AuditRecord& record) {
    search.Take(log, record);
  };
  ABSL_ASSIGN_OR_RETURN(const AuditFindings findings,
                        CheckLogs(arguments, Extent::kAnyPart, visit));
  if (!Passed(findings)) return findings.outcome;
  if (search.found.empty()) {
    for (const auto& [name, log] : findings.good) {
      Complain(absl::StrCat(path, " is not in records ", log.first_seq, " to ",
                            log.last.seq, name.empty() ? "" : " of ", name));
    }
    return Verdict::kNotVerified;
  }
  for (const Json& record : search.found) {
    std::cout << record.dump(2, ' ', /*ensure_ascii=*/true,
                             Json::error_handler_t::replace)
              << "\n";
  }
  if (arguments.public_key_files.empty()) Complain(kConsistencyOnly);
  return Verdict::kSuccess;
}

}  // namespace pqsign
