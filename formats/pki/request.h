// Certificate signing requests (PKCS#10, RFC 2986).

#ifndef PQSIGN_FORMATS_PKI_REQUEST_H_
#define PQSIGN_FORMATS_PKI_REQUEST_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/bytes.h"
#include "formats/pki/names.h"
#include "formats/pki/signer.h"

namespace pqsign::pki {

inline constexpr std::string_view kRequestLabel = "CERTIFICATE REQUEST";

// Whom a certificate is for. Nothing else of a request is ever read.
struct Holder {
  std::string public_key_info;
  std::string subject;  // The DER of a Name.
  std::vector<AltName> alt_names;
};

// `holder` has the signer's key. Returns DER.
absl::StatusOr<std::string> MakeRequest(const Signer& signer,
                                        const Holder& holder);

// Reads a PEM or DER file, and checks its proof of possession. Fails with
// InvalidArgument.
absl::StatusOr<Holder> ParseRequest(ByteView file);

// The subjectAltName extension, or nothing if there are no such names.
absl::StatusOr<std::string> AltNamesExtension(const Holder& holder);

}  // namespace pqsign::pki

#endif  // PQSIGN_FORMATS_PKI_REQUEST_H_
