#include "formats/share.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/wiped_bytes.h"
#include "core/bytes.h"
#include "core/secret.h"
#include "formats/custody.h"
#include "formats/shamir.h"
#include "openssl/mem.h"
#include "openssl/sha.h"

namespace pqsign {
namespace {

constexpr int kShareFormat = 1;
constexpr std::string_view kMarker = "pqsignshare";  // As Significant gives it.
constexpr size_t kChecksumSize = 5;
constexpr size_t kBytesPerGroup = 4;

// The parts of `share`, in the order of its encoding.
std::vector<MutableByteView> Parts(Share& share) {
  std::vector<MutableByteView> parts = {
      {reinterpret_cast<uint8_t*>(&share.set.purpose), 1},
      {&share.set.threshold, 1},
      {&share.point.x, 1},
      share.set.id,
      share.point.y};
  if (share.set.purpose == ShareSet::Purpose::kRecovery) {
    parts.emplace_back(share.set.signer);
  }
  return parts;
}

WipedBytes Checksum(ByteView body) {
  WipedBytes digest(SHA256_DIGEST_LENGTH);
  SHA256(body.data(), body.size(), digest.data());
  digest.resize(kChecksumSize);
  return digest;
}

// These two use arithmetic in place of tables and branches. The second takes a
// lower-case digit.
uint8_t ToDigit(unsigned nibble) {
  return '0' + nibble + (((9U - nibble) >> 8) & ('a' - '0' - 10U));
}
unsigned FromDigit(unsigned digit) { return (digit & 15U) + 9 * (digit >> 6); }

// What is left without decoration, in lower case. Every hexadecimal digit takes
// the same branches.
WipedBytes Significant(ByteView text) {
  WipedBytes kept;
  bool in_comment = false;
  for (const uint8_t c : text) {
    in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
    if (!in_comment && c > ' ' && c < 0x7F && c != '-') kept.push_back(c | ' ');
  }
  return kept;
}

absl::Status Mistyped(std::string_view symptom) {
  return absl::InvalidArgumentError(
      absl::StrCat("the share is mistyped or damaged: ", symptom));
}

absl::StatusOr<WipedBytes> DecodeDigits(ByteView digits) {
  WipedBytes bytes((digits.size() + 1) / 2);
  unsigned wrong = 0;
  for (size_t i = 0; i < digits.size(); ++i) {
    const unsigned nibble = FromDigit(digits[i]) & 15U;
    wrong |= ToDigit(nibble) ^ digits[i];
    bytes[i / 2] = (bytes[i / 2] << 4) | nibble;
  }
  if (wrong != 0) {
    return Mistyped(
        "it has a character other than 0-9 and a-f. Start any note with #");
  }
  if (digits.size() % 2 != 0 || bytes.size() <= kChecksumSize) {
    return Mistyped("a digit is missing or extra");
  }
  return bytes;
}

// `text` is what follows the marker.
absl::Status ParseShare(std::string_view text, Share& share) {
  const size_t colon = text.find(':');
  int format = 0;
  if (colon > 4 || !absl::SimpleAtoi(text.substr(0, colon), &format) ||
      format < 1) {
    return Mistyped("it must start with \"pqsign-share-1:\"");
  }
  if (format > kShareFormat) {
    return absl::InvalidArgumentError(
        absl::StrCat("the share has format ", format,
                     ", and this pqsign reads up to format ", kShareFormat,
                     ". Use a newer pqsign"));
  }
  ABSL_ASSIGN_OR_RETURN(const WipedBytes bytes,
                        DecodeDigits(AsBytes(text.substr(colon + 1))));
  ByteView body = ByteView(bytes).first(bytes.size() - kChecksumSize);
  if (CRYPTO_memcmp(Checksum(body).data(), &bytes[body.size()],
                    kChecksumSize) != 0) {
    return Mistyped("its checksum is wrong");
  }
  share.set.purpose = static_cast<ShareSet::Purpose>(body[0]);
  for (const MutableByteView part : Parts(share)) {
    if (body.size() < part.size()) return Mistyped("it is too short");
    std::ranges::copy(body.first(part.size()), part.begin());
    body = body.subspan(part.size());
  }
  const bool has_purpose = share.set.purpose == ShareSet::Purpose::kSeal ||
                           share.set.purpose == ShareSet::Purpose::kRecovery;
  if (!body.empty() || !has_purpose || share.point.x == 0 ||
      share.set.threshold == 0) {
    return Mistyped("no pqsign wrote it");
  }
  return absl::OkStatus();
}

}  // namespace

Shares Split(const ShareSet& set, CustodySecret secret, int count) {
  std::vector<shamir::Value, WipingAllocator<shamir::Value>> coefficients(
      set.threshold);
  for (shamir::Value& coefficient : coefficients) FillRandom(coefficient);
  std::ranges::copy(secret, coefficients[0].begin());
  Shares shares(count, Share{.set = set});
  for (uint8_t x = 1; Share& share : shares) {
    share.point.x = x++;
    shamir::Evaluate(coefficients, share.point);
  }
  return shares;
}

absl::Status Collect(std::span<const Share> more, Shares& shares) {
  for (const Share& share : more) {
    for (const Share& held : shares) {
      if (held.set != share.set) {
        return absl::InvalidArgumentError(
            "the shares are from different sets: compare their ids");
      }
      if (held.point.x == share.point.x) {
        return absl::InvalidArgumentError(
            absl::StrFormat("share %d was given twice", share.point.x));
      }
    }
    shares.push_back(share);
  }
  return absl::OkStatus();
}

absl::Status Combine(std::span<const Share> shares, CustodySecret secret) {
  if (shares.empty()) return absl::InvalidArgumentError("no share was given");
  if (shares.size() < shares[0].set.threshold) {
    return absl::InvalidArgumentError(
        absl::StrFormat("too few shares: it takes %d, not %d",
                        shares[0].set.threshold, shares.size()));
  }
  std::vector<shamir::Point, WipingAllocator<shamir::Point>> points;
  for (const Share& share : shares) points.push_back(share.point);
  shamir::Interpolate(points, secret);
  return absl::OkStatus();
}

WipedBytes FormatShare(const Share& share) {
  const bool recovery = share.set.purpose == ShareSet::Purpose::kRecovery;
  std::string heading = absl::StrFormat(
      "# Share %d of the pqsign %s %s. It takes %d. Keep it secret.\n",
      share.point.x, recovery ? "recovery key" : "seal",
      absl::BytesToHexString(AsText(share.set.id)), share.set.threshold);
  if (recovery) {
    absl::StrAppend(&heading, "# Backups are signed by ",
                    absl::BytesToHexString(AsText(share.set.signer)), ".\n");
  }
  absl::StrAppend(&heading, "pqsign-share-", kShareFormat, ":");

  Shares copy = {share};
  WipedBytes bytes;
  for (const ByteView part : Parts(copy[0])) {
    bytes.insert(bytes.end(), part.begin(), part.end());
  }
  for (const uint8_t byte : Checksum(bytes)) bytes.push_back(byte);

  WipedBytes text(heading.begin(), heading.end());
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (i % kBytesPerGroup == 0) text.push_back(' ');
    text.push_back(ToDigit(bytes[i] >> 4));
    text.push_back(ToDigit(bytes[i] & 15U));
  }
  text.push_back('\n');
  return text;
}

absl::StatusOr<Shares> ParseShares(ByteView text) {
  const WipedBytes significant = Significant(text);
  std::string_view rest = AsText(significant);
  if (!absl::ConsumePrefix(&rest, kMarker)) {
    return absl::InvalidArgumentError(
        "this is not a share: one starts with \"pqsign-share-1:\", and any "
        "note with #");
  }
  Shares shares;
  for (const std::string_view one : absl::StrSplit(rest, kMarker)) {
    ABSL_RETURN_IF_ERROR(ParseShare(one, shares.emplace_back()));
  }
  return shares;
}

}  // namespace pqsign
