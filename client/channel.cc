#include "client/channel.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/tls_credentials_options.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "client/address.h"
#include "client/token_sender.h"
#include "common/paths.h"
#include "formats/tls_files.h"

namespace pqsign {
namespace {

namespace tls = grpc::experimental;

constexpr int kConnectTimeoutMs = 5000;

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> Tls(
    const ConnectionOptions& options) {
  const auto path = [&](const std::string& chosen, std::string_view usual) {
    return chosen.empty()
               ? (std::filesystem::path(options.tls_dir) / usual).string()
               : chosen;
  };
  TlsFiles files;
  files.ca = path(options.tls_ca, kTlsCaFile);
  if (!options.HasToken() || !options.tls_cert.empty()) {
    files.cert = path(options.tls_cert, kTlsClientCertFile);
    files.key = path(options.tls_key, kTlsClientKeyFile);
  }
  const auto provider = std::make_shared<TlsProvider::element_type>();
  ABSL_RETURN_IF_ERROR(
      LoadTlsFiles(files,
                   "HOST:PORT needs the daemon's authority, and a client "
                   "certificate or a token. `pqsign tls init` makes such files",
                   *provider));

  tls::TlsChannelCredentialsOptions settings;
  settings.set_root_certificate_provider(provider);
  if (!files.cert.empty()) settings.set_identity_certificate_provider(provider);
  settings.set_min_tls_version(TLS1_3);
  return tls::TlsCredentials(settings);
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(
    const ConnectionOptions& options, grpc::ChannelArguments arguments) {
  ABSL_ASSIGN_OR_RETURN(const Address address, Address::Parse(options.address));
  // A socket is guarded by its file's permissions.
  std::shared_ptr<grpc::ChannelCredentials> credentials =
      grpc::InsecureChannelCredentials();
  if (address.kind != Address::Kind::kUnixSocket) {
    ABSL_ASSIGN_OR_RETURN(credentials, Tls(options));
  }
  // gRPC would send even a call to localhost through $https_proxy.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY,
                   address.kind == Address::Kind::kRemote ? 1 : 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // Despite its name, this is the time that an attempt to connect gets.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, kConnectTimeoutMs);
  std::vector<
      std::unique_ptr<grpc::experimental::ClientInterceptorFactoryInterface>>
      interceptors;
  if (options.HasToken()) {
    ABSL_ASSIGN_OR_RETURN(interceptors.emplace_back(), NewTokenSender(options));
  }
  return grpc::experimental::CreateCustomChannelWithInterceptors(
      address.grpc_target, credentials, arguments, std::move(interceptors));
}

}  // namespace pqsign
