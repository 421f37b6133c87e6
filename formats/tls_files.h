// One side's credentials for mutual TLS, read from its three files.

#ifndef PQSIGN_FORMATS_TLS_FILES_H_
#define PQSIGN_FORMATS_TLS_FILES_H_

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "grpcpp/security/tls_certificate_provider.h"

namespace pqsign {

struct TlsFiles {
  std::string ca;    // The authorities behind the other side's certificate.
  std::string cert;  // This side's chain, leaf first. Empty if it has none.
  std::string key;
};

using TlsProvider =
    std::shared_ptr<grpc::experimental::InMemoryCertificateProvider>;

// Reads the files, as PEM or DER, into `provider`. Fails, naming the file, if
// one is malformed or the key is not the certificate's. If one cannot be read,
// the error ends with `advice`. A failure leaves `provider` as it was.
absl::Status LoadTlsFiles(const TlsFiles& files, std::string_view advice,
                          TlsProvider::element_type& provider);

}  // namespace pqsign

#endif  // PQSIGN_FORMATS_TLS_FILES_H_
