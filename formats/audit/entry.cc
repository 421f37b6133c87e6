#include "formats/audit/entry.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/civil_time.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "core/bytes.h"
#include "nlohmann/json.hpp"

namespace pqsign {
namespace {

constexpr size_t kChallengeSize = 32;

// Enough for the record of one signature, which so takes one allocation.
constexpr size_t kUsualSize = 512;

bool NeedsNoEscape(char c) {
  return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

}  // namespace

AuditEntry::AuditEntry(std::string_view event) {
  // RFC 3339. Formatting it afresh would cost as much as the rest of a record.
  thread_local int64_t cached_second = -1;
  thread_local std::string cached_text;
  const int64_t micros = absl::ToUnixMicros(absl::Now());
  if (const int64_t second = micros / 1'000'000; second != cached_second) {
    cached_second = second;
    cached_text = absl::FormatCivilTime(absl::ToCivilSecond(
        absl::FromUnixSeconds(second), absl::UTCTimeZone()));
  }
  text_.reserve(kUsualSize);
  absl::StrAppend(&text_, R"("time":")", cached_text, ".",
                  absl::Dec(micros % 1'000'000, absl::kZeroPad6), "Z\"");
  Text("event", event);
}

AuditEntry& AuditEntry::Text(std::string_view name, std::string_view value,
                             size_t limit) {
  Name(name);
  Quote(value, limit);
  return *this;
}

AuditEntry& AuditEntry::Number(std::string_view name, uint64_t value) {
  Name(name);
  absl::StrAppend(&text_, value);
  return *this;
}

AuditEntry& AuditEntry::Flag(std::string_view name, bool value) {
  Name(name);
  text_ += value ? "true" : "false";
  return *this;
}

AuditEntry& AuditEntry::Hex(std::string_view name, ByteView value) {
  Name(name);
  absl::StrAppend(&text_, "\"", absl::BytesToHexString(AsText(value)), "\"");
  return *this;
}

AuditEntry& AuditEntry::Base64(std::string_view name, ByteView value) {
  Name(name);
  absl::StrAppend(&text_, "\"", absl::Base64Escape(AsText(value)), "\"");
  return *this;
}

AuditEntry& AuditEntry::Pair(std::string_view name, std::string_view value) {
  Text("", name);
  text_ += ':';
  Quote(value, kLongestText);
  return *this;
}

AuditEntry& AuditEntry::Signature(ByteView mu, ByteView signature) {
  Hex("mu", mu);
  absl::StrAppend(&text_, R"(,"challenge":")", ChallengeOf(signature), "\"");
  return *this;
}

AuditEntry& AuditEntry::BeginObject(std::string_view name) {
  Name(name);
  text_ += '{';
  return *this;
}

AuditEntry& AuditEntry::EndObject() {
  text_ += '}';
  return *this;
}

AuditEntry& AuditEntry::BeginList(std::string_view name) {
  Name(name);
  text_ += '[';
  return *this;
}

AuditEntry& AuditEntry::EndList() {
  text_ += ']';
  return *this;
}

void AuditEntry::Name(std::string_view name) {
  if (text_.back() != '{' && text_.back() != '[') text_ += ',';
  if (!name.empty()) absl::StrAppend(&text_, "\"", name, "\":");
}

void AuditEntry::Quote(std::string_view value, size_t limit) {
  if (value.size() <= limit && std::ranges::all_of(value, NeedsNoEscape)) {
    absl::StrAppend(&text_, "\"", value, "\"");
    return;
  }
  const nlohmann::json text =
      absl::StrCat(value.substr(0, limit), value.size() > limit ? "..." : "");
  text_ += text.dump(-1, ' ', /*ensure_ascii=*/true,
                     nlohmann::json::error_handler_t::replace);
}

std::string ChallengeOf(ByteView signature) {
  return absl::BytesToHexString(AsText(signature).substr(0, kChallengeSize));
}

}  // namespace pqsign
