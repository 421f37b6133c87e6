#include "formats/pki/names.h"

#include <arpa/inet.h>
#include <openssl/asn1.h>
#include <openssl/bio.h>
#include <openssl/mem.h>
#include <openssl/nid.h>
#include <openssl/x509.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/text.h"
#include "formats/pki/asn1.h"

namespace pqsign::pki {
namespace {

struct Attribute {
  std::string_view name;
  int nid;
  std::string_view rule = "UTF-8 text";  // What BoringSSL holds a value to.
};

constexpr std::string_view kShortText = "at most 64 characters of UTF-8";
constexpr std::string_view kLongText = "at most 128 characters of UTF-8";
constexpr Attribute kAttributes[] = {
    {"CN", NID_commonName, kShortText},
    {"O", NID_organizationName, kShortText},
    {"OU", NID_organizationalUnitName, kShortText},
    {"C", NID_countryName, "two letters"},
    {"ST", NID_stateOrProvinceName, kLongText},
    {"L", NID_localityName, kLongText},
    {"street", NID_streetAddress},
    {"postalCode", NID_postalCode},
    {"DC", NID_domainComponent, "ASCII"},
    {"UID", NID_userId},
    {"serialNumber", NID_serialNumber, "at most 64 plain ASCII characters"},
    {"emailAddress", NID_pkcs9_emailAddress, "at most 128 ASCII characters"},
    {"GN", NID_givenName},
    {"SN", NID_surname},
    {"title", NID_title},
};

bool HasControl(std::string_view text) {
  return std::ranges::any_of(text, absl::ascii_iscntrl);
}

// Splits at each `separator` that no backslash escapes.
std::vector<std::string_view> SplitUnescaped(std::string_view text,
                                             char separator) {
  std::vector<std::string_view> pieces;
  size_t start = 0;
  for (size_t i = 0; i < text.size(); i += text[i] == '\\' ? 2 : 1) {
    if (text[i] != separator) continue;
    pieces.push_back(text.substr(start, i - start));
    start = i + 1;
  }
  pieces.push_back(text.substr(start));
  return pieces;
}

absl::StatusOr<std::string> Unescape(std::string_view text) {
  std::string value;
  for (std::string byte; !text.empty();) {
    if (text.front() == '"') return Invalid(R"(write \" for a quote)");
    if (absl::ConsumePrefix(&text, "\\")) {
      if (text.size() >= 2 &&
          absl::HexStringToBytes(text.substr(0, 2), &byte)) {
        value += byte;
        text.remove_prefix(2);
        continue;
      }
      if (text.empty() || !absl::ascii_ispunct(text.front())) {
        return Invalid(R"(write \\ for a backslash)");
      }
    }
    value += text.front();
    text.remove_prefix(1);
  }
  if (HasControl(value)) return Invalid("it has a control character");
  return value;
}

// A second "=" is refused, since it mostly means a wrong separator.
absl::Status AddAttribute(X509_NAME* name, std::string_view text) {
  const std::vector<std::string_view> sides = SplitUnescaped(text, '=');
  if (sides.size() != 2) {
    return Invalid(
        "it must be one NAME=VALUE, as in CN=Root,O=Example; in a value, put "
        "a backslash before a separator or =");
  }
  const auto* attribute =
      std::ranges::find_if(kAttributes, [&](const Attribute& known) {
        return absl::EqualsIgnoreCase(known.name,
                                      absl::StripAsciiWhitespace(sides[0]));
      });
  if (attribute == std::end(kAttributes)) {
    return Invalid(
        "the name must be one of ",
        absl::StrJoin(kAttributes, ", ", [](std::string* out, const auto& row) {
          out->append(row.name);
        }));
  }
  ABSL_ASSIGN_OR_RETURN(const std::string value,
                        Unescape(absl::StripAsciiWhitespace(sides[1])));
  if (value.empty()) return Invalid("the value is empty");
  if (!X509_NAME_add_entry_by_NID(name, attribute->nid, MBSTRING_UTF8,
                                  AsBytes(value).data(),
                                  static_cast<int>(value.size()), -1, 0)) {
    return Invalid("the value must be ", attribute->rule);
  }
  return absl::OkStatus();
}

bool IsDnsLabel(std::string_view label) {
  return IsMadeOf(label, "-_") && label.size() <= 63 &&
         !label.starts_with('-') && !label.ends_with('-');
}

bool IsDnsName(std::string_view name) {
  const std::vector<std::string_view> labels = absl::StrSplit(name, '.');
  // One that ends in a number is a mistyped IP address.
  return !name.empty() && name.size() <= 253 &&
         std::ranges::all_of(labels, IsDnsLabel) &&
         !std::ranges::all_of(labels.back(), absl::ascii_isdigit);
}

bool IsEmailAddress(std::string_view text) {
  const std::pair<std::string_view, std::string_view> sides =
      absl::StrSplit(text, absl::MaxSplits('@', 1));
  return IsMadeOf(sides.first, ".!#$%&'*+-/=?^_`{|}~") &&
         IsDnsName(sides.second);
}

// RFC 3986's characters, after a scheme.
bool IsUri(std::string_view text) {
  const std::pair<std::string_view, std::string_view> sides =
      absl::StrSplit(text, absl::MaxSplits(':', 1));
  return IsMadeOf(sides.first, "+-.") && absl::ascii_isalpha(text.front()) &&
         IsMadeOf(sides.second, "-._~:/?#[]@!$&'()*+,;=%");
}

// Empty unless `text` is one.
std::string PackIpAddress(const std::string& text) {
  if (!IsMadeOf(text, ".:")) return {};  // inet_pton stops at a zero byte.
  std::array<char, 16> bytes = {};
  if (inet_pton(AF_INET, text.c_str(), bytes.data()) == 1) {
    return {bytes.data(), 4};
  }
  if (inet_pton(AF_INET6, text.c_str(), bytes.data()) == 1) {
    return {bytes.data(), bytes.size()};
  }
  return {};
}

std::string_view Prefix(AltName::Kind kind) {
  switch (kind) {
    case AltName::kEmail:
      return "email:";
    case AltName::kDns:
      return "DNS:";
    case AltName::kUri:
      return "URI:";
    case AltName::kIp:
      return "IP:";
    case AltName::kOther:
      break;
  }
  return "a name of another kind";
}

}  // namespace

absl::StatusOr<std::string> EncodeName(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  const bool slashes = absl::ConsumePrefix(&text, "/");
  std::vector<std::string_view> parts =
      SplitUnescaped(text, slashes ? '/' : ',');
  if (!slashes) std::ranges::reverse(parts);
  const bssl::UniquePtr<X509_NAME> name(X509_NAME_new());
  for (const std::string_view part : parts) {
    if (const absl::Status added = AddAttribute(name.get(), part);
        !added.ok()) {
      return Invalid("\"", part, "\" in the subject: ", added.message());
    }
  }
  return ToDer(i2d_X509_NAME, name.get());
}

absl::StatusOr<std::string> PlainValue(const X509_NAME* name, int index) {
  uint8_t* text = nullptr;
  const int size = ASN1_STRING_to_UTF8(
      &text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(name, index)));
  const bssl::UniquePtr<uint8_t> owner(text);
  if (size < 0 || HasControl(AsText({text, static_cast<size_t>(size)}))) {
    return Invalid("the subject has a value that is not plain text");
  }
  return std::string(text, text + size);
}

absl::StatusOr<std::string> CopyName(X509_NAME* name) {
  for (int i = 0; i < X509_NAME_entry_count(name); ++i) {
    ABSL_RETURN_IF_ERROR(PlainValue(name, i).status());
  }
  return ToDer(i2d_X509_NAME, name);
}

std::string DescribeName(const X509_NAME* name) {
  const bssl::UniquePtr<BIO> out(BIO_new(BIO_s_mem()));
  const uint8_t* text = nullptr;
  size_t size = 0;
  X509_NAME_print_ex(out.get(), name, 0,
                     XN_FLAG_RFC2253 & ~ASN1_STRFLGS_ESC_MSB);
  CHECK(BIO_mem_contents(out.get(), &text, &size));
  return std::string(AsText({text, size}));
}

bool IsEmptyName(std::string_view der) { return der == Sequence({}); }

absl::StatusOr<std::string> EncodeAltName(const AltName& name) {
  const auto encode =
      [&](bool valid, std::string_view contents,
          std::string_view what) -> absl::StatusOr<std::string> {
    if (!valid) return Invalid("\"", name.text, "\" is not ", what);
    return Element(Primitive(name.kind), {contents});
  };
  switch (name.kind) {
    case AltName::kEmail:
      return encode(IsEmailAddress(name.text), name.text,
                    "an ASCII email address");
    case AltName::kDns:
      return encode(IsDnsName(absl::StripPrefix(name.text, "*.")), name.text,
                    "one ASCII DNS name, with no port");
    case AltName::kUri:
      return encode(IsUri(name.text), name.text, "an absolute ASCII URI");
    case AltName::kIp: {
      const std::string packed = PackIpAddress(name.text);
      return encode(!packed.empty(), packed, "an IP address");
    }
    case AltName::kOther:
      break;
  }
  return Invalid("a name is not a DNS name, IP address, email address or URI");
}

absl::StatusOr<std::string> EncodeAltNames(std::span<const AltName> names) {
  std::string contents;
  for (const AltName& name : names) {
    ABSL_ASSIGN_OR_RETURN(const std::string encoded, EncodeAltName(name));
    contents += encoded;
  }
  return Sequence({contents});
}

std::string DescribeAltNames(std::span<const AltName> names) {
  return absl::StrJoin(names, ", ", [](std::string* out, const AltName& name) {
    absl::StrAppend(out, Prefix(name.kind), name.text);
  });
}

}  // namespace pqsign::pki
