#include "formats/pki/revocations.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "common/text.h"
#include "formats/pki/asn1.h"
#include "formats/pki/dates.h"

namespace pqsign::pki {
namespace {

using Words = std::span<const std::string_view>;

constexpr size_t kMaxLineSize = 1024;

// Takes one line from the front of `text`, with any kind of line end.
std::string_view TakeLine(std::string_view& text) {
  const std::string_view line(
      text.begin(), std::ranges::find_if(
                        text, [](char c) { return c == '\r' || c == '\n'; }));
  text.remove_prefix(line.size());
  absl::ConsumePrefix(&text, "\r");
  absl::ConsumePrefix(&text, "\n");
  return line;
}

// Spreadsheets separate with commas or semicolons, and add quotes.
void SplitWords(std::string_view line, std::vector<std::string_view>& words) {
  const auto is_gap = [](char c) {
    return c == ' ' || c == '\t' || c == ',' || c == ';' || c == '"';
  };
  words.clear();
  for (const char* end = line.begin(); end != line.end();) {
    const char* start = std::find_if_not(end, line.end(), is_gap);
    end = std::find_if(start, line.end(), is_gap);
    if (start != end) words.emplace_back(start, end);
  }
}

bool IsHeading(std::string_view line, Words words) {
  return absl::StartsWithIgnoreCase(words.front(), "serial") &&
         !absl::StrContains(line, '=') &&
         std::ranges::none_of(line, absl::ascii_isdigit);
}

// Also as OpenSSL prints one: serial=5F3A, 5f:3a or 0x5f3a.
absl::Status ParseSerial(std::string_view word, Revocation& entry) {
  std::string_view rest = absl::StripPrefix(word, "serial=");
  if (absl::StartsWithIgnoreCase(rest, "0x")) rest.remove_prefix(2);
  std::string digits(rest);
  std::erase(digits, ':');
  digits.erase(0, digits.find_first_not_of('0'));
  if (digits.size() % 2 != 0) digits.insert(0, 1, '0');
  std::string bytes;
  if (!absl::HexStringToBytes(digits, &bytes) || bytes.empty() ||
      bytes.size() > entry.serial.size()) {
    return Invalid("\"", word,
                   "\" is not a serial: a positive number in hex, of up to ",
                   entry.serial.size(), " bytes");
  }
  std::ranges::copy_backward(bytes, entry.serial.end());
  return absl::OkStatus();
}

// Also as "Key Compromise" or "key-compromise".
absl::StatusOr<uint8_t> ParseReason(Words words) {
  if (words.empty()) return 0;
  std::string name = absl::StrJoin(words, "");
  std::erase_if(name, [](char c) { return c == '-' || c == '_'; });
  std::vector<std::string_view> known;
  for (size_t code = 0; code < kRevocationReasons.size(); ++code) {
    if (kRevocationReasons[code].empty()) continue;
    if (absl::EqualsIgnoreCase(kRevocationReasons[code], name)) return code;
    known.push_back(kRevocationReasons[code]);
  }
  return Invalid("the reason \"", absl::StrJoin(words, " "),
                 "\" is not one of ", absl::StrJoin(known, ", "));
}

absl::Status ParseEntry(Words words, absl::Time now, Revocation& entry) {
  ABSL_RETURN_IF_ERROR(ParseSerial(words[0], entry));
  if (words.size() < 2) return Invalid("a date must follow the serial");
  std::string date(words[1]);
  words = words.subspan(2);
  if (!words.empty() && absl::StrContains(words.front(), ':')) {
    absl::StrAppend(&date, "T", words.front());
    words = words.subspan(1);
  }
  ABSL_ASSIGN_OR_RETURN(entry.date, ParseDate(date));
  // Some verifiers would take the certificate until then.
  if (entry.date > now) {
    return Invalid(date, " is in the future: it is now ", FormatDate(now));
  }
  ABSL_ASSIGN_OR_RETURN(entry.reason, ParseReason(words));
  return absl::OkStatus();
}

absl::Status SortAndMerge(std::vector<Revocation>& entries) {
  std::ranges::sort(entries, {}, [](const Revocation& entry) {
    return std::tie(entry.serial, entry.line);
  });
  const auto clash = std::ranges::adjacent_find(
      entries, [](const Revocation& a, const Revocation& b) {
        return a.serial == b.serial &&
               (a.date != b.date || a.reason != b.reason);
      });
  if (clash != entries.end()) {
    return Invalid("lines ", clash[0].line, " and ", clash[1].line,
                   " revoke one serial with different dates or reasons");
  }
  entries.erase(std::ranges::unique(entries, {}, &Revocation::serial).begin(),
                entries.end());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Revocation>> ParseRevocations(std::string_view text,
                                                         absl::Time now) {
  ABSL_RETURN_IF_ERROR(CheckNotUtf16(text));
  std::vector<Revocation> entries;
  std::vector<std::string_view> words;
  for (size_t number = 1; !text.empty(); ++number) {
    std::string_view line = WithoutBom(TakeLine(text));
    line = line.substr(0, line.find('#'));
    if (line.size() > kMaxLineSize) {
      return Invalid("line ", number, ": over ", kMaxLineSize, " bytes");
    }
    SplitWords(line, words);
    if (words.empty() || IsHeading(line, words)) continue;
    Revocation& entry = entries.emplace_back();
    entry.line = number;
    if (const absl::Status parsed = ParseEntry(words, now, entry);
        !parsed.ok()) {
      return Invalid("line ", number, ": ", parsed.message());
    }
  }
  ABSL_RETURN_IF_ERROR(SortAndMerge(entries));
  return entries;
}

}  // namespace pqsign::pki
