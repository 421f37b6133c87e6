// Detached CMS signatures with ML-DSA (RFC 9882) or a composite. The content
// passes through in pieces, and is never altered.

#ifndef PQSIGN_FORMATS_PKI_CMS_H_
#define PQSIGN_FORMATS_PKI_CMS_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "core/message_hasher.h"
#include "formats/pki/certificate.h"
#include "formats/pki/chain.h"
#include "formats/pki/digest.h"
#include "formats/pki/signed_data.h"
#include "formats/pki/signer.h"

namespace pqsign::pki {

inline constexpr std::string_view kCmsLabel = "CMS";
inline constexpr std::string_view kGitLabel = "SIGNED MESSAGE";

using ContentSink = absl::FunctionRef<absl::Status(ByteView)>;

// Signs all that `content` gives to its sink, and returns DER. `chain` goes
// into the signature, and its first certificate has the signer's key.
absl::StatusOr<std::string> SignDetached(
    const Signer& signer, const Certificates& chain, absl::Time now,
    absl::FunctionRef<absl::Status(ContentSink)> content);

// Whether a PEM or DER file has the form and an algorithm of SignDetached's.
bool IsDetachedSignature(ByteView file);

class DetachedVerifier {
 public:
  // Reads a PEM or DER file. `others` add to the certificates in it, and
  // `trust` must outlive the result. Fails with InvalidArgument.
  static absl::StatusOr<DetachedVerifier> Create(ByteView file,
                                                 const Certificates& others,
                                                 const Trust& trust);

  // Who it claims to be from. That means nothing until Finish succeeds.
  const Certificate& signer() const { return signer_; }

  void Update(ByteView piece);

  // Fails with DataLoss if the signer did not sign this content, and otherwise
  // as CheckChain does.
  absl::Status Finish();

 private:
  DetachedVerifier(SignedData data, Certificate signer, VerifyingKey key,
                   const Trust& trust);

  absl::Status CheckAttributesSigned();
  absl::Status CheckContentSigned();

  SignedData data_;
  Certificate signer_;
  VerifyingKey key_;
  const Trust* trust_;

  std::optional<Digest> digest_;         // With signed attributes.
  std::optional<MessageHasher> hasher_;  // Without, as are the rest.
  std::string head_;
  size_t dots_ = 0;  // In all the content, until there are two.
};

}  // namespace pqsign::pki

#endif  // PQSIGN_FORMATS_PKI_CMS_H_
