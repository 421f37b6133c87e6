#include "server/rpc/tls.h"

#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "formats/tls_files.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/security/tls_credentials_options.h"
#include "server/config/config.h"
#include "server/system/file_watcher.h"
#include "server/system/files.h"

namespace pqsign {
namespace {

constexpr std::string_view kAdvice =
    "--listen needs certificates: run `pqsign tls init`, or give --tls-ca, "
    "--tls-cert and --tls-key";

}  // namespace

absl::Status CheckTlsFilesExist(const TlsPaths& files) {
  for (const auto& path : {files.ca, files.cert, files.key}) {
    if (Exists(path)) continue;
    return absl::NotFoundError(
        absl::StrCat(path.string(), ": No such file or directory. ", kAdvice));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> LoadTlsCredentials(
    const TlsPaths& files, FileWatcher* watcher) {
  namespace tls = grpc::experimental;
  const auto provider = std::make_shared<TlsProvider::element_type>();
  const auto load = [files, provider] {
    return LoadTlsFiles({.ca = files.ca, .cert = files.cert, .key = files.key},
                        kAdvice, *provider);
  };
  const auto paths = [files] {
    return std::vector{files.ca, files.cert, files.key};
  };
  ABSL_RETURN_IF_ERROR(watcher == nullptr
                           ? load()
                           : watcher->Add({"certificates", paths, load}));

  // The key exchange is left to gRPC, which prefers X25519MLKEM768.
  ABSL_ASSIGN_OR_RETURN(tls::TlsServerCredentialsOptions options,
                        tls::TlsServerCredentialsOptions::Create(provider));
  options.set_root_certificate_provider(provider);
  options.set_cert_request_type(GRPC_SSL_REQUEST_CLIENT_CERTIFICATE_AND_VERIFY);
  options.set_min_tls_version(TLS1_3);
  return tls::TlsServerCredentials(options);
}

}  // namespace pqsign
