// What the daemon writes and later reads: audit records and logs, backups, and
// the key records in those.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "formats/audit/entry.h"
#include "formats/audit/logs.h"
#include "formats/audit/record.h"
#include "formats/audit/verify.h"
#include "formats/custody.h"
#include "formats/strict_json.h"
#include "server/audit/segment_file.h"
#include "server/custody/backup_format.h"
#include "server/custody/backup_reader.h"
#include "server/keys/fields.h"
#include "server/keys/record.h"
#include "tests/fuzz/keys.h"
#include "tests/fuzz/scratch_folder.h"
#include "tests/fuzz/target.h"

namespace pqsign::fuzz {
namespace {

// A caller's text stays one member of one record, and changes no other.
bool CallersText(std::string_view input) {
  const auto [name, value] = Halves(input);
  ChainHead head;
  std::string line;
  head.Append(AuditEntry("call")
                  .Text("key", value)
                  .BeginObject("in")
                  .Pair(name, value)
                  .EndObject(),
              line);
  line.pop_back();
  CHECK(std::ranges::all_of(line, absl::ascii_isprint));
  const AuditRecord record = AuditRecord::Parse(line).value();
  CHECK(record.event == "call" && record.head() == head &&
        record.Follows(ChainHead()));
  const nlohmann::json json = ParseJsonObject(line, "the record").value();
  CHECK(json.size() == 6 && json["in"].size() == 1);
  if (value.size() <= AuditEntry::kLongestText &&
      std::ranges::all_of(value, absl::ascii_isascii)) {
    CHECK_EQ(StringMember(json, "key"), value);
  }
  return true;
}

// A daemon goes on from where a log that verifies ends.
bool AuditLog(std::string_view text) {
  static const ScratchFolder kFolder;
  const std::array segments = {Segment{1, kFolder / SegmentName(1)}};
  CHECK(std::ofstream(segments[0].path) << text << std::flush);
  const auto reopened = SegmentFile::Open(segments[0].path);
  const std::array folders = {segments[0].path.parent_path().string()};
  const FoundLog found = FindLogs(folders).value().at(0);
  uint64_t visited = 0;
  const auto summary = VerifyAuditLog(
      segments, {},
      [&](const AuditRecord& record) { CHECK_EQ(record.seq, ++visited); });
  if (!summary.ok()) {
    CHECK(absl::IsDataLoss(summary.status()) ||
          absl::IsFailedPrecondition(summary.status()))
        << summary.status();
    return false;
  }
  CHECK_EQ(summary->last.seq, visited);
  CHECK(found.signer ==
        (summary->signer ? AsText(summary->signer->encoded()) : ""));
  CHECK_OK(reopened.status());
  CHECK((*reopened)->head() == summary->last);
  return true;
}

// Lines without their last member get the hashes that chain them.
std::string Chained(std::string_view contents) {
  std::string log;
  std::string hash = ChainHead().hash;
  for (const std::string_view line : absl::StrSplit(contents, '\n')) {
    hash =
        absl::BytesToHexString(Fingerprint(AsBytes(absl::StrCat(hash, line))));
    absl::StrAppend(&log, line, R"(,"hash":")", hash, "\"}\n");
  }
  return log;
}

std::string SignedLog() {
  const FixedKey key(Named(kCheckpointAlgorithm));
  ChainHead head;
  std::string log;
  head.Append(SegmentEntry(head), log);
  head.Append(AuditEntry(kStartEvent), log);
  head.Append(SignerEntry(key->signing_key().verifying_key()), log);
  AuditEntry checkpoint(kCheckpointEvent);
  const std::string signature =
      key.Sign(head.CheckpointMessage(checkpoint), kCheckpointContext);
  head.Append(checkpoint.Base64("signature", AsBytes(signature)), log);
  return log + R"({"seq":5,"torn)";
}

const FixedKey& BackupKey() {
  static const FixedKey kKey(BackupSigner::algorithm());
  return kKey;
}

// `chunks` ends with the empty one.
std::string BackupOf(std::string_view chunks) {
  const std::string header = EncodeFields(
      int64_t{1}, AsText(BackupKey()->public_key()), "id", "envelope");
  const std::string start =
      absl::StrCat(kBackupMagic, EncodeFields(kBackupFormat, header), chunks);
  return start + EncodeFields(BackupKey().Sign(start, kBackupLabel));
}

// A file that is accepted is exactly what its signer would write.
bool Backup(std::string_view input) {
  std::string bytes(input);
  const std::unique_ptr<FILE, int (*)(FILE*)> file(
      fmemopen(bytes.data(), bytes.size(), "r"), std::fclose);
  PCHECK(file != nullptr);
  const auto header =
      CheckBackup(file.get(), Fingerprint(BackupKey()->public_key()),
                  [] { return absl::OkStatus(); });
  if (!Accepted(header)) return false;
  std::string chunks;
  for (int64_t number = 0; number < header->chunks; ++number) {
    AppendField(chunks, ReadChunk(file.get()).value());
  }
  CHECK(BackupOf(chunks + EncodeFields("")) == input);
  return true;
}

bool StoredKey(std::string_view input) {
  KeyRecord record;
  std::string_view rest = input;
  if (!record.TakeFrom(rest)) return false;
  CHECK(absl::StrCat(record.Serialize(), rest) == input);
  return true;
}

std::vector<Parser> Parsers() {
  const std::string chunks = EncodeFields("one", "two", "");
  KeyRecord record;
  record.name = "key";
  return {
      {"audit-text",
       {Both("name", "\",\"event\":\"start\n\xC3\xA9")},
       CallersText},
      {"audit-log", {SignedLog()}, AuditLog},
      {"audit-chained",
       {R"({"seq":1,"time":"t","event":"segment","format":1,"previous":"0")"
        "\n"
        R"({"seq":2,"time":"t","event":"call")"
        "\n"
        R"({"seq":3,"time":"t","event":"start")"},
       [](std::string_view lines) { return AuditLog(Chained(lines)); }},
      {"backup", {BackupOf(chunks)}, Backup},
      {"backup-signed",
       {chunks},
       [](std::string_view input) { return Backup(BackupOf(input)); }},
      {"key-record", {record.Serialize()}, StoredKey},
  };
}

const Target kTarget("records", Parsers);

}  // namespace
}  // namespace pqsign::fuzz
