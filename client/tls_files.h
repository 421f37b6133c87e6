// A client's TLS credentials, read from its files.

#ifndef PQSIGN_CLIENT_TLS_FILES_H_
#define PQSIGN_CLIENT_TLS_FILES_H_

#include <string>

#include "absl/status/statusor.h"
#include "client/connection_options.h"

namespace pqsign {

// Each is clean PEM, however its file was saved.
struct TlsFiles {
  std::string ca;
  std::string certificate_chain;
  std::string private_key;
};

// An error names the file and the cause.
absl::StatusOr<TlsFiles> ReadTlsFiles(const ConnectionOptions& options);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_TLS_FILES_H_
