// The files of the commands for certificates, CMS and JWS. An error in a file
// starts with its name.

#ifndef PQSIGN_CLIENT_CLI_PKI_FILES_H_
#define PQSIGN_CLIENT_CLI_PKI_FILES_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/files.h"
#include "common/input_file.h"
#include "formats/pki/certificate.h"
#include "formats/pki/chain.h"

namespace pqsign {

using Paths = std::vector<std::string>;

struct TrustArguments {
  Paths roots;
  Paths crls;
  Paths others;    // Certificates that are not trusted, but may be on a path.
  std::string at;  // Empty for now.

  // These files, and `more`.
  Paths With(Paths more) const;
};

struct Output {
  std::string path = std::string(kStandardStream);
  bool der = false;
  Naming naming = Naming::kGiven;
};

// Fails if two inputs are standard input.
absl::Status CheckInputs(const Paths& inputs);

// The same, and fails if `output` is one of them, or cannot be written.
absl::Status CheckFiles(const Paths& inputs, const Output& output);

// Fails with OutOfRange as soon as it has read more than that many MiB.
absl::StatusOr<std::string> ReadUpTo(const std::string& path, size_t mebibytes);

// Each file has at least one.
absl::StatusOr<pki::Certificates> ReadCertificates(const Paths& paths);

absl::StatusOr<pki::Trust> ReadTrust(const TrustArguments& arguments);

absl::Status WriteObject(const Output& output, std::string_view label,
                         std::string_view der);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_PKI_FILES_H_
