#include "formats/audit/record.h"

#include <array>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/signature.h"
#include "formats/audit/entry.h"
#include "openssl/sha.h"

namespace pqsign {
namespace {

constexpr std::string_view kOpening = R"({"seq":)";
constexpr std::string_view kBeforeHash = R"(,"hash":")";
constexpr std::string_view kClosing = R"("})";
constexpr size_t kHashSize = size_t{2} * SHA256_DIGEST_LENGTH;
constexpr size_t kEndSize = kBeforeHash.size() + kHashSize + kClosing.size();

std::string HashOf(std::string_view previous, std::string_view content) {
  SHA256_CTX context;
  SHA256_Init(&context);
  SHA256_Update(&context, previous.data(), previous.size());
  SHA256_Update(&context, content.data(), content.size());
  std::array<uint8_t, SHA256_DIGEST_LENGTH> digest;
  SHA256_Final(digest.data(), &context);
  return absl::BytesToHexString(AsText(digest));
}

// What follows the first `marker`, or nothing.
std::string_view After(std::string_view line, std::string_view marker) {
  const size_t start = line.find(marker);
  return start == std::string_view::npos ? ""
                                         : line.substr(start + marker.size());
}

// Only for members that come before any text of a caller's.
std::string_view TextAfter(std::string_view line, std::string_view marker) {
  const std::string_view rest = After(line, marker);
  return rest.substr(0, rest.find('"'));
}

uint64_t LeadingNumber(std::string_view text) {
  uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string DecodeOrEmpty(std::string_view base64) {
  std::string bytes;
  return absl::Base64Unescape(base64, &bytes) ? bytes : "";
}

}  // namespace

void ChainHead::Append(const AuditEntry& entry, std::string& out) {
  const size_t start = out.size();
  absl::StrAppend(&out, kOpening, ++seq, ",", entry.text());
  hash = HashOf(hash, std::string_view(out).substr(start));
  absl::StrAppend(&out, kBeforeHash, hash, kClosing, "\n");
}

std::string ChainHead::CheckpointMessage(const AuditEntry& entry) const {
  return absl::StrCat(hash, kOpening, seq + 1, ",", entry.text());
}

AuditEntry SegmentEntry(const ChainHead& previous) {
  return AuditEntry(kSegmentEvent)
      .Number("format", kAuditFormat)
      .Text("previous", previous.hash);
}

AuditEntry SignerEntry(const VerifyingKey& key) {
  return AuditEntry(kSignerEvent)
      .Text("algorithm", key.algorithm().name)
      .Base64("public_key", key.encoded());
}

std::optional<AuditRecord> AuditRecord::Parse(std::string_view line) {
  if (!line.starts_with(kOpening) || line.size() < kEndSize) {
    return std::nullopt;
  }
  std::string_view hash = line.substr(line.size() - kEndSize);
  if (!absl::ConsumePrefix(&hash, kBeforeHash) ||
      !absl::ConsumeSuffix(&hash, kClosing) ||
      hash.find_first_not_of("0123456789abcdef") != std::string_view::npos) {
    return std::nullopt;
  }
  return AuditRecord{.line = line,
                     .seq = LeadingNumber(line.substr(kOpening.size())),
                     .time = TextAfter(line, R"(,"time":")"),
                     .event = TextAfter(line, R"(,"event":")"),
                     .hash = hash};
}

bool AuditRecord::Follows(const ChainHead& previous) const {
  return hash == HashOf(previous.hash, line.substr(0, line.size() - kEndSize));
}

std::string_view AuditRecord::previous_hash() const {
  return TextAfter(line, R"(,"previous":")");
}

absl::StatusOr<VerifyingKey> AuditRecord::signer() const {
  ABSL_ASSIGN_OR_RETURN(const Algorithm* algorithm,
                        FindAlgorithm(kCheckpointAlgorithm));
  return VerifyingKey::Parse(
      *algorithm, AsBytes(DecodeOrEmpty(TextAfter(line, R"("public_key":")"))));
}

bool AuditRecord::IsSignedBy(const VerifyingKey& key,
                             const ChainHead& previous) const {
  constexpr std::string_view kMarker = R"(,"signature":")";
  const std::string_view content = line.substr(0, line.size() - kEndSize);
  // The signature must come last, or it would not cover all of its own line.
  std::string_view signature = After(content, kMarker);
  if (!absl::ConsumeSuffix(&signature, "\"")) return false;
  const std::string message =
      absl::StrCat(previous.hash, content.substr(0, content.find(kMarker)));
  return Verify(key,
                *Message::Pure(AsBytes(message), AsBytes(kCheckpointContext)),
                AsBytes(DecodeOrEmpty(signature)));
}

absl::Status CheckAuditFormat(std::string_view first_line) {
  const uint64_t format = LeadingNumber(After(first_line, R"("format":)"));
  if (format <= kAuditFormat) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      "the audit log has format ", format,
      ", which needs a newer pqsign: this one reads format ", kAuditFormat));
}

}  // namespace pqsign
