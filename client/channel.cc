#include "client/channel.h"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/security/tls_certificate_provider.h>
#include <grpcpp/security/tls_credentials_options.h>

#include <memory>
#include <vector>

#include "client/address.h"
#include "client/tls_files.h"
#include "common/status_macros.h"

namespace pqsign {
namespace {

namespace tls = grpc::experimental;

constexpr int kConnectTimeoutMs = 5000;

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> MutualTls(
    const ConnectionOptions& options) {
  PQSIGN_ASSIGN_OR_RETURN(const TlsFiles files, ReadTlsFiles(options));
  const auto provider = std::make_shared<tls::InMemoryCertificateProvider>();
  PQSIGN_RETURN_IF_ERROR(provider->UpdateRoot(files.ca));
  PQSIGN_RETURN_IF_ERROR(provider->UpdateIdentityKeyCertPair(
      std::vector<tls::IdentityKeyOrSignerCertPair>{
          {files.private_key, files.certificate_chain}}));
  PQSIGN_RETURN_IF_ERROR(provider->ValidateCredentials()).SetPrepend()
      << "bad TLS files: ";

  tls::TlsChannelCredentialsOptions settings;
  settings.set_root_certificate_provider(provider);
  settings.set_identity_certificate_provider(provider);
  settings.set_min_tls_version(TLS1_3);
  return tls::TlsCredentials(settings);
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(
    const ConnectionOptions& options, grpc::ChannelArguments arguments) {
  PQSIGN_ASSIGN_OR_RETURN(const Address address,
                          Address::Parse(options.address));
  // A socket is guarded by its file's permissions.
  std::shared_ptr<grpc::ChannelCredentials> credentials =
      grpc::InsecureChannelCredentials();
  if (address.kind != Address::Kind::kUnixSocket) {
    PQSIGN_ASSIGN_OR_RETURN(credentials, MutualTls(options));
  }
  // gRPC would send even a call to localhost through $https_proxy.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY,
                   address.kind == Address::Kind::kRemote ? 1 : 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // Despite its name, this is the time that an attempt to connect gets.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, kConnectTimeoutMs);
  return grpc::CreateCustomChannel(address.grpc_target, credentials, arguments);
}

}  // namespace pqsign
