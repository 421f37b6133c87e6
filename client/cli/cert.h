// `pqsign cert`: requests, certificates and CRLs.

#ifndef PQSIGN_CLIENT_CLI_CERT_H_
#define PQSIGN_CLIENT_CLI_CERT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/pki_files.h"
#include "client/connection_options.h"
#include "client/program.h"
#include "formats/pki/issuance.h"
#include "formats/pki/names.h"

namespace pqsign {

struct CertArguments {
  std::string key;
  uint32_t version = 0;
  std::string issuer;  // The first certificate in this file.
  std::string file;    // A request, a list of revocations, or a certificate.
  Output output;

  std::optional<std::string> subject;
  std::vector<pki::AltName> alt_names;
  bool copy_names = false;
  std::string profile = "root";
  pki::Terms terms;  // All but the profile.

  bool allow_empty = false;
  int crl_days = 7;
  std::optional<uint64_t> crl_number;

  TrustArguments trust;
};

Outcome MakeCsr(const ConnectionOptions& daemon,
                const CertArguments& arguments);
Outcome SelfSign(const ConnectionOptions& daemon,
                 const CertArguments& arguments);
Outcome IssueCertificate(const ConnectionOptions& daemon,
                         const CertArguments& arguments);
Outcome SignCrl(const ConnectionOptions& daemon,
                const CertArguments& arguments);
Outcome VerifyCertificate(const CertArguments& arguments);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_CERT_H_
