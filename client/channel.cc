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
using InterceptorFactory =
    grpc::experimental::ClientInterceptorFactoryInterface;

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

// A channel must own its factories.
class SharedFactory final : public InterceptorFactory {
 public:
  explicit SharedFactory(std::shared_ptr<InterceptorFactory> shared)
      : shared_(std::move(shared)) {}

  grpc::experimental::Interceptor* CreateClientInterceptor(
      grpc::experimental::ClientRpcInfo* call) override {
    return shared_->CreateClientInterceptor(call);
  }

 private:
  std::shared_ptr<InterceptorFactory> shared_;
};

}  // namespace

absl::StatusOr<Dialer> Dialer::Create(const ConnectionOptions& options) {
  Dialer dialer;
  ABSL_ASSIGN_OR_RETURN(
      dialer.address_,
      Address::Parse(options.address, options.tls_server_name));
  // A socket is guarded by its file's permissions.
  dialer.credentials_ = grpc::InsecureChannelCredentials();
  if (dialer.address_.kind != Address::Kind::kUnixSocket) {
    ABSL_ASSIGN_OR_RETURN(dialer.credentials_, Tls(options));
  }
  if (options.HasToken()) {
    ABSL_ASSIGN_OR_RETURN(dialer.token_sender_, NewTokenSender(options));
  }
  return dialer;
}

Dialer Dialer::For(Address replica) const {
  Dialer dialer = *this;
  dialer.address_ = std::move(replica);
  return dialer;
}

std::shared_ptr<grpc::Channel> Dialer::Open(
    grpc::ChannelArguments arguments) const {
  // gRPC would send even a call to localhost through $https_proxy, and would
  // ask it for a whole list as one host.
  const bool may_use_proxy = address_.kind == Address::Kind::kRemoteIp ||
                             address_.kind == Address::Kind::kName;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, may_use_proxy ? 1 : 0);
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  // Despite its name, this is the time that an attempt to connect gets.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, kConnectTimeoutMs);
  if (!address_.authority.empty()) {
    arguments.SetString(GRPC_ARG_DEFAULT_AUTHORITY, address_.authority);
  }
  std::vector<std::unique_ptr<InterceptorFactory>> interceptors;
  if (token_sender_) {
    interceptors.push_back(std::make_unique<SharedFactory>(token_sender_));
  }
  return grpc::experimental::CreateCustomChannelWithInterceptors(
      address_.grpc_target, credentials_, arguments, std::move(interceptors));
}

}  // namespace pqsign
