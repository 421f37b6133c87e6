#include "server/rpc/server.h"

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/log/log.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "common/limits.h"
#include "grpc/impl/channel_arg_names.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "server/config/config.h"
#include "server/rpc/exchange.h"
#include "server/rpc/reflection_guard.h"
#include "server/rpc/seal_service.h"
#include "server/rpc/services.h"
#include "server/rpc/socket.h"

namespace pqsign {
namespace {

// docs/api.md states these.
constexpr std::pair<const char*, int> kTransportLimits[] = {
    {GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, kMaxRequestSize},
    {GRPC_ARG_MAX_CONCURRENT_STREAMS, kMaxCallsPerConnection},
    // Otherwise gRPC counts finished calls too, and so refuses clients that
    // keep to that limit. Admission bounds what a cancelled call leaves behind.
    {"grpc.http.overload_protection", 0},
    {GRPC_ARG_MAX_ALLOWED_INCOMING_CONNECTIONS, 1024},
    {GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 10'000},
    // Pings find the dead peers, whose calls would hold their share for hours.
    {GRPC_ARG_KEEPALIVE_TIME_MS, 60'000},
    {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000},
    {GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1},
    {GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000},
    // Only a new handshake sees that an authority is no longer trusted. Calls
    // in progress finish, and clients reconnect by themselves.
    {GRPC_ARG_MAX_CONNECTION_AGE_MS, 600'000},
    // Otherwise a second daemon could share the port, and take half the calls.
    {GRPC_ARG_ALLOW_REUSEPORT, 0},
    {GRPC_ARG_ENABLE_CHANNELZ, 0},
};

// For requests that are still arriving, which Admission has not yet seen.
constexpr size_t kTransportBytes = size_t{512} << 20;

// gRPC's reflection service holds a thread for each open stream.
constexpr int kReflectionThreads = 64;

void SetLimits(grpc::ServerBuilder& builder) {
  for (const auto& [name, value] : kTransportLimits) {
    builder.AddChannelArgument(name, value);
  }
  builder.SetResourceQuota(grpc::ResourceQuota("pqsignd")
                               .Resize(kTransportBytes)
                               .SetMaxThreads(kReflectionThreads));
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_DEFLATE, false);
  builder.SetCompressionAlgorithmSupportStatus(GRPC_COMPRESS_GZIP, false);
}

// gRPC decodes a % in an address.
std::string SocketAddress(const std::filesystem::path& path) {
  return "unix:" + absl::StrReplaceAll(path.string(), {{"%", "%25"}});
}

// A socket's mode decides who can connect. PeerOf tells the two apart by their
// kinds of credentials, so no other listener may have either kind.
void AddSockets(const Config& config, grpc::ServerBuilder& builder) {
  if (!config.group_socket.empty()) {
    builder.AddListeningPort(SocketAddress(config.group_socket),
                             grpc::experimental::LocalServerCredentials(UDS));
  }
  builder.AddListeningPort(SocketAddress(config.socket),
                           grpc::InsecureServerCredentials());
}

void GuardReflection(const Gate& gate, grpc::ServerBuilder& builder) {
  std::vector<decltype(NewReflectionGuard(gate))> guards;
  guards.push_back(NewReflectionGuard(gate));
  builder.experimental().SetInterceptorCreators(std::move(guards));
}

}  // namespace

RpcServer::RpcServer(const Config& config, KeyManager& keys, Engine& engine,
                     Custodian& custodian, Lease& lease, Admission& admission,
                     AuditLog& audit, Registry& registry)
    : config_(config),
      custodian_(custodian),
      lease_(lease),
      audit_(audit),
      key_service_(NewKeyService(keys, admission, registry)),
      signing_service_(NewSigningService(engine, admission, registry)),
      kem_service_(NewKemService(engine, admission, registry)),
      seal_service_(NewSealService(custodian, admission, registry)) {}

RpcServer::~RpcServer() {
  if (server_ == nullptr) return;
  custodian_.observer().Set(nullptr);
  lease_.observer().Set(nullptr);
  audit_.observer().Set(nullptr);
  server_->GetHealthCheckService()->Shutdown();
  server_->Shutdown(std::chrono::system_clock::now() +
                    std::chrono::seconds(config_.drain_seconds));
}

void RpcServer::ReportHealth() {
  const std::scoped_lock lock(health_mutex_);
  const bool serving =
      !custodian_.sealed() && lease_.Check().ok() && audit_.Health().ok();
  for (const char* service :
       {"", "pqsign.v1.KeyService", "pqsign.v1.SigningService",
        "pqsign.v1.KemService"}) {
    server_->GetHealthCheckService()->SetServingStatus(service, serving);
  }
}

absl::Status RpcServer::Start(const Gate& gate,
                              std::shared_ptr<grpc::ServerCredentials> tls) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  SetLimits(builder);
  builder.SetContextAllocator(
      std::make_unique<Exchange::Allocator>(gate, audit_));
  GuardReflection(gate, builder);
  builder.RegisterService(key_service_.get());
  builder.RegisterService(signing_service_.get());
  builder.RegisterService(kem_service_.get());
  builder.RegisterService(seal_service_.get());

  int port = 0;
  if (config_.listen) {
    builder.AddListeningPort(config_.listen->ToString(), std::move(tls), &port);
  }
  const std::string socket = "unix:" + config_.socket.string();
  AddSockets(config_, builder);

  server_ = builder.BuildAndStart();
  if (server_ == nullptr) {
    return absl::UnavailableError(absl::StrCat(
        "cannot listen on ",
        config_.listen && port == 0 ? config_.listen->ToString() : socket,
        config_.group_socket.empty() ? "" : " or --group-socket",
        ": it is in use, not this machine's, or not open to this user"));
  }
  // A sealed daemon is live, which its seal service shows, but not ready.
  server_->GetHealthCheckService()->SetServingStatus("pqsign.v1.SealService",
                                                     true);
  custodian_.observer().Set([this] { ReportHealth(); });
  lease_.observer().Set([this] { ReportHealth(); });
  audit_.observer().Set([this] { ReportHealth(); });
  LOG(INFO) << "Listening on " << socket;
  if (!config_.group_socket.empty()) {
    ABSL_RETURN_IF_ERROR(
        OpenSocketToGroup(config_.group_socket, *config_.group));
    LOG(INFO) << "Listening on unix:" << config_.group_socket.string()
              << " for group " << *config_.group;
  }
  LOG_IF(INFO, config_.listen) << "Listening on " << config_.listen->host << ":"
                               << port << " with mutual TLS";
  return absl::OkStatus();
}

}  // namespace pqsign
