// `pqsign cms`: detached CMS signatures.

#ifndef PQSIGN_CLIENT_CLI_CMS_H_
#define PQSIGN_CLIENT_CLI_CMS_H_

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/cli/pki_files.h"
#include "client/connection_options.h"
#include "client/program.h"
#include "formats/pki/certificate.h"

namespace pqsign {

struct CmsArguments {
  std::string key;
  Paths chain;  // The signer's certificate comes first.
  std::string file;
  std::string signature_file;  // By default, named after `file`.
  bool der = false;
  TrustArguments trust;
};

// What came of a signature whose files could all be read.
struct CmsFinding {
  absl::Status status;  // As from pki::DetachedVerifier.
  std::optional<pki::Certificate> claimed_signer;
};

absl::Status WriteCms(const ConnectionOptions& daemon,
                      const CmsArguments& arguments, std::string_view label);
absl::StatusOr<CmsFinding> ExamineCms(const CmsArguments& arguments);

Outcome SignCms(const ConnectionOptions& daemon, const CmsArguments& arguments);
Outcome VerifyCms(const CmsArguments& arguments);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_CMS_H_
