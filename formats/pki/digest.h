// The message digests that CMS names.

#ifndef PQSIGN_FORMATS_PKI_DIGEST_H_
#define PQSIGN_FORMATS_PKI_DIGEST_H_

#include <openssl/digest.h>

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/shake.h"

namespace pqsign::pki {

class Digest {
 public:
  // SHA-512, or a composite's own hash.
  static Digest ToSignWith(const Algorithm& algorithm);

  // Takes an AlgorithmIdentifier. Fails with InvalidArgument unless it is
  // SHA-256, SHA-384, SHA-512, SHAKE128 or SHAKE256.
  static absl::StatusOr<Digest> Named(std::string_view identifier);

  std::string Identifier() const;

  void Update(ByteView piece);
  std::string Finish();  // Only once.

 private:
  struct Row;
  static const Row kRows[];

  explicit Digest(const Row& row);

  const Row* row_;
  bssl::UniquePtr<EVP_MD_CTX> sha2_;
  std::optional<Shake> shake_;
};

}  // namespace pqsign::pki

#endif  // PQSIGN_FORMATS_PKI_DIGEST_H_
