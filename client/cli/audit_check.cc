#include "client/cli/audit_check.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/input_file.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "formats/audit/logs.h"
#include "formats/pem.h"
#include "formats/public_key.h"

namespace pqsign {
namespace {

struct Pin {
  std::string_view signer() const { return AsText(key.encoded()); }

  VerifyingKey key;
  std::string name;
};

struct Anchor {
  ChainHead head;
  bool found = false;
};

absl::Status ReadPins(const std::string& path, std::vector<Pin>& pins) {
  ABSL_ASSIGN_OR_RETURN(const WipedBytes file, ReadSmallFile(path));
  ABSL_ASSIGN_OR_RETURN(const std::vector<PemBlock> blocks, DecodeBlocks(file),
                        AboutFile(path, _));
  for (size_t i = 0; i < blocks.size(); ++i) {
    const bool alone = blocks.size() == 1;
    const std::string name =
        alone ? path : absl::StrCat("key ", i + 1, " of ", path);
    ABSL_ASSIGN_OR_RETURN(const VerifyingKey key,
                          ParsePublicKey(alone ? file : blocks[i].der),
                          AboutFile(name, _));
    if (std::ranges::count(pins, AsText(key.encoded()), &Pin::signer) == 0) {
      pins.push_back({key, name});
    }
  }
  return absl::OkStatus();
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

class Checker {
 public:
  explicit Checker(Extent extent) : extent_(extent) {}

  absl::Status Prepare(const AuditArguments& arguments) {
    for (const std::string& path : arguments.public_key_files) {
      ABSL_RETURN_IF_ERROR(ReadPins(path, pins_));
    }
    for (const std::string& text : arguments.anchors) {
      ABSL_ASSIGN_OR_RETURN(anchors_.emplace_back().head, ParseAnchor(text));
    }
    ABSL_ASSIGN_OR_RETURN(logs_, FindLogs(arguments.folders));
    return absl::OkStatus();
  }

  absl::StatusOr<AuditFindings> Run(AuditVisitor visit) {
    std::vector<GoodLog> good;
    size_t unchecked = 0;
    for (const FoundLog& log : logs_) {
      const std::string name = OneLog() ? "" : absl::StrJoin(log.folders, ", ");
      const absl::StatusOr<AuditSummary> summary = Verify(log, name, visit);
      if (summary.ok()) {
        good.push_back({name, *summary});
        continue;
      }
      if (!absl::IsDataLoss(summary.status())) {
        if (OneLog()) return summary.status();
        ++unchecked;
      }
      Fail(absl::StrCat(OneLog() ? "" : "the log in " + name + " fails: ",
                        summary.status().message()));
    }
    if (!OneLog() || pins_.size() > 1) CheckEachKeyHasALog();
    // A log that failed may hold an anchor further on.
    if (good.size() == logs_.size()) CheckEachAnchorWasFound();
    if (unchecked == 0) return AuditFindings{std::move(good), verdict_};
    return AuditFindings{std::move(good), absl::UnknownError(absl::StrCat(
                                              unchecked, " of ", logs_.size(),
                                              " logs could not be checked"))};
  }

 private:
  bool OneLog() const { return logs_.size() == 1; }

  // A key or an anchor that can only be this log's is checked within it, which
  // tells more about a failure.
  absl::StatusOr<AuditSummary> Verify(const FoundLog& log,
                                      const std::string& name,
                                      AuditVisitor visit) {
    ABSL_RETURN_IF_ERROR(CheckNoTwins(log));
    AuditExpectations expected;
    if (OneLog() && anchors_.size() == 1) expected.anchor = anchors_[0].head;
    const auto pin = OneLog() && pins_.size() == 1
                         ? pins_.begin()
                         : std::ranges::find(pins_, log.signer, &Pin::signer);
    if (pin != pins_.end()) {
      expected.signer = pin->key;
    } else if (!pins_.empty()) {
      return absl::DataLossError("none of the given keys signs it");
    }
    bool anchored = false;
    const auto take = [&](const AuditRecord& record) {
      anchored |= FindAnchor(record.seq, record.hash);
      visit(name, record);
    };
    ABSL_ASSIGN_OR_RETURN(AuditSummary summary,
                          VerifyAuditLog(log.segments, expected, take));
    const uint64_t before = summary.first_seq - 1;
    anchored |= FindAnchor(before, summary.previous_hash);
    if (before == 0 || anchored || extent_ == Extent::kAnyPart) return summary;
    return absl::DataLossError(absl::StrCat(
        "record 1 was removed: the log begins at record ", summary.first_seq,
        ". If segments were moved, name their folder too, or give the --anchor "
        "of an earlier run. To accept that they are gone, give --anchor ",
        before, ":", summary.previous_hash));
  }

  // Whether that record is an anchor, which then counts as found.
  bool FindAnchor(uint64_t seq, std::string_view hash) {
    bool is_anchor = false;
    for (Anchor& anchor : anchors_) {
      if (anchor.head.seq != seq || anchor.head.hash != hash) continue;
      is_anchor = anchor.found = true;
    }
    return is_anchor;
  }

  void CheckEachKeyHasALog() {
    for (const Pin& pin : pins_) {
      if (std::ranges::count(logs_, pin.signer(), &FoundLog::signer) != 0) {
        continue;
      }
      Fail(absl::StrCat("a log is missing: none is signed by ", pin.name));
    }
  }

  void CheckEachAnchorWasFound() {
    for (const Anchor& anchor : anchors_) {
      if (anchor.found) continue;
      Fail(absl::StrCat("no log holds the anchor ", anchor.head.seq, ":",
                        anchor.head.hash,
                        ". Its log was cut or rewritten, or a folder of it was "
                        "not named"));
    }
  }

  void Fail(std::string_view problem) {
    Complain(problem);
    verdict_ = Verdict::kNotVerified;
  }

  Extent extent_;
  std::vector<Pin> pins_;
  std::vector<Anchor> anchors_;
  std::vector<FoundLog> logs_;
  Verdict verdict_ = Verdict::kSuccess;
};

}  // namespace

absl::StatusOr<AuditFindings> CheckLogs(const AuditArguments& arguments,
                                        Extent extent, AuditVisitor visit) {
  Checker checker(extent);
  ABSL_RETURN_IF_ERROR(checker.Prepare(arguments));
  return checker.Run(visit);
}

}  // namespace pqsign
