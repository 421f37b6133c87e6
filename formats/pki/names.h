// The names in a certificate. All fail with InvalidArgument, naming the cause.

#ifndef PQSIGN_FORMATS_PKI_NAMES_H_
#define PQSIGN_FORMATS_PKI_NAMES_H_

#include <openssl/base.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace pqsign::pki {

// The DER of a Name, from RFC 4514's "CN=Root,O=Example" or from OpenSSL's
// "/O=Example/CN=Root", which is the same name.
absl::StatusOr<std::string> EncodeName(std::string_view text);

// One of a Name's values in UTF-8, unless it hides a control character.
absl::StatusOr<std::string> PlainValue(const X509_NAME* name, int index);

// The DER of a Name from a stranger, unless it hides a control character.
absl::StatusOr<std::string> CopyName(X509_NAME* name);

// In RFC 4514's form.
std::string DescribeName(const X509_NAME* name);

bool IsEmptyName(std::string_view der);

// One of RFC 5280's GeneralNames.
struct AltName {
  // The numbers are their tags.
  enum Kind : uint8_t { kOther = 0, kEmail = 1, kDns = 2, kUri = 6, kIp = 7 };

  Kind kind;
  std::string text;

  bool operator==(const AltName&) const = default;
};

// Checks the syntax of each.
absl::StatusOr<std::string> EncodeAltName(const AltName& name);
absl::StatusOr<std::string> EncodeAltNames(std::span<const AltName> names);

// Such as "DNS:example.com, IP:192.0.2.1".
std::string DescribeAltNames(std::span<const AltName> names);

}  // namespace pqsign::pki

#endif  // PQSIGN_FORMATS_PKI_NAMES_H_
