// Certificates for a first server and client. Their keys are P-256, because
// common gRPC tools cannot load ML-DSA keys.

#ifndef PQSIGN_CLIENT_CLI_TLS_CERTIFICATES_H_
#define PQSIGN_CLIENT_CLI_TLS_CERTIFICATES_H_

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "common/wiped_bytes.h"

namespace pqsign {

// All in PEM. The authority's key is thrown away, so it signs nothing else.
struct TlsCertificates {
  struct Identity {
    WipedBytes certificate;
    WipedBytes private_key;
  };

  WipedBytes ca;
  Identity server;
  Identity client;
};

// Fails with InvalidArgument unless each host is a DNS name or an IP address.
absl::StatusOr<TlsCertificates> MakeTlsCertificates(
    std::span<const std::string> hosts, int days);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_TLS_CERTIFICATES_H_
