// X.509 certificates (RFC 5280), as read.

#ifndef PQSIGN_FORMATS_PKI_CERTIFICATE_H_
#define PQSIGN_FORMATS_PKI_CERTIFICATE_H_

#include <openssl/base.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/bytes.h"

namespace pqsign::pki {

// The bits of keyUsage's first byte.
enum KeyUsage : uint8_t {
  kDigitalSignature = 0x80,
  kNonRepudiation = 0x40,
  kCertificateSigning = 0x04,
  kCrlSigning = 0x02,
};

struct Certificate {
  // Fails with InvalidArgument. The signature is not checked.
  static absl::StatusOr<Certificate> Parse(std::string der);

  // Fails with OutOfRange.
  absl::Status CheckValidAt(absl::Time time) const;

  // Fails unless it is a CA's, with that usage.
  absl::Status CheckAuthority(KeyUsage usage) const;

  absl::Status CheckSignedBy(const Certificate& authority) const;

  // These compare names alone, ignoring letter case, spacing and string type.
  bool NamesAsIssuer(const Certificate& authority) const;
  bool IsSelfIssued() const { return NamesAsIssuer(*this); }

  // Whether keyUsage has any of these bits, or is absent.
  bool Allows(unsigned usages) const;

  // For messages: the certificate "CN=Root".
  std::string Describe() const;
  std::string SubjectText() const;
  std::string IssuerText() const;
  std::string SerialText() const;   // In hex, as are these.
  std::string Fingerprint() const;  // SHA-256.

  // Each is a whole DER element.
  std::string der;
  std::string serial;
  std::string issuer;
  std::string subject;
  std::string public_key_info;

  std::string key_id;  // KeyIdentifier's, if it states none.
  absl::Time not_before;
  absl::Time not_after;
  bool is_authority = false;
  std::optional<int64_t> path_length;
  std::shared_ptr<X509> x509;
};

using Certificates = std::vector<Certificate>;

// Those of a PEM or DER file, in order. There is at least one.
absl::StatusOr<Certificates> ParseCertificates(ByteView file);

// RFC 5280, section 4.2.1.2, method 1. A malformed key is hashed whole.
std::string KeyIdentifier(std::string_view public_key_info);

// The extension that points to the key with this identifier.
std::string AuthorityKeyExtension(std::string_view key_id);

}  // namespace pqsign::pki

#endif  // PQSIGN_FORMATS_PKI_CERTIFICATE_H_
