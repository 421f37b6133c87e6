#include "server/rpc/tls.h"

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "common/status_macros.h"
#include "core/bytes.h"
#include "formats/pem.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/security/tls_certificate_provider.h"
#include "grpcpp/security/tls_credentials_options.h"
#include "server/config/config.h"
#include "server/system/files.h"

namespace pqsign {
namespace {

namespace tls = grpc::experimental;

// The blocks whose labels end in `label`, written out again as clean PEM.
absl::StatusOr<std::string> ReadPem(const std::filesystem::path& path,
                                    std::string_view label) {
  PQSIGN_ASSIGN_OR_RETURN(
      const std::string file, ReadSmallFile(path),
      _.SetAppend() << ". --listen needs certificates: run `pqsign tls init`, "
                       "or give --tls-ca, --tls-cert and --tls-key");
  PQSIGN_ASSIGN_OR_RETURN(const std::vector<PemBlock> blocks,
                          DecodeBlocks(AsBytes(file)),
                          _.SetPrepend() << path.string() << ": ");
  std::string pem;
  for (const PemBlock& block : blocks) {
    if (block.label.ends_with(label) && !block.label.starts_with("ENCRYPTED")) {
      pem += EncodePem(block.label, block.der);
    }
  }
  if (!pem.empty()) return pem;
  return absl::InvalidArgumentError(
      absl::StrCat(path.string(), " holds no unencrypted ", label));
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> LoadTlsCredentials(
    const TlsFiles& files) {
  PQSIGN_ASSIGN_OR_RETURN(const std::string ca,
                          ReadPem(files.ca, kCertificateLabel));
  PQSIGN_ASSIGN_OR_RETURN(const std::string cert,
                          ReadPem(files.cert, kCertificateLabel));
  PQSIGN_ASSIGN_OR_RETURN(const std::string key,
                          ReadPem(files.key, kPrivateKeyLabel));

  auto provider = std::make_shared<tls::InMemoryCertificateProvider>();
  absl::Status status = provider->UpdateRoot(ca);
  status.Update(provider->UpdateIdentityKeyCertPair(
      std::vector<tls::IdentityKeyOrSignerCertPair>{{key, cert}}));
  status.Update(provider->ValidateCredentials());
  PQSIGN_RETURN_IF_ERROR(status).SetPrepend()
      << "cannot use " << files.ca.string() << ", " << files.cert.string()
      << " and " << files.key.string() << " for TLS: ";

  // The key exchange is left to gRPC, which prefers X25519MLKEM768.
  PQSIGN_ASSIGN_OR_RETURN(tls::TlsServerCredentialsOptions options,
                          tls::TlsServerCredentialsOptions::Create(provider));
  options.set_root_certificate_provider(provider);
  options.set_cert_request_type(
      GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.set_min_tls_version(TLS1_3);
  return tls::TlsServerCredentials(options);
}

}  // namespace pqsign
