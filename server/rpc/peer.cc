#include "server/rpc/peer.h"

#include <cstdint>
#include <string_view>

#include "grpc/grpc_security.h"
#include "grpc/grpc_security_constants.h"
#include "grpcpp/server_context.h"
#include "server/access/credentials.h"

namespace pqsign {
namespace {

std::string_view Property(const grpc_auth_context* context, const char* name) {
  grpc_auth_property_iterator found =
      grpc_auth_context_find_properties_by_name(context, name);
  const grpc_auth_property* first = grpc_auth_property_iterator_next(&found);
  if (first == nullptr) return {};
  return {first->value, first->value_length};
}

// Each listener has a kind of gRPC credentials to itself (see server.cc), which
// no caller can influence.
Listener ListenerOf(const grpc_auth_context* context) {
  const std::string_view kind =
      Property(context, GRPC_TRANSPORT_SECURITY_TYPE_PROPERTY_NAME);
  if (kind == "insecure") return Listener::kOwnerSocket;
  return kind == "local" ? Listener::kGroupSocket : Listener::kNetwork;
}

}  // namespace

Peer PeerOf(grpc::ServerContextBase& call) {
  // gRPC makes one authentication context for each connection, with or without
  // TLS, and its calls keep it alive. Peer addresses would not tell connections
  // apart: on a Unix socket they are all the same.
  grpc_auth_context* context = grpc_call_auth_context(call.c_call());
  Peer peer;
  peer.connection = reinterpret_cast<uintptr_t>(context);
  Credentials& credentials = peer.credentials;
  credentials.listener = ListenerOf(context);
  credentials.certificate = Property(context, GRPC_X509_PEM_CERT_PROPERTY_NAME);
  grpc_auth_context_release(context);
  if (credentials.listener == Listener::kOwnerSocket) return peer;

  auto [header, end] = call.client_metadata().equal_range("authorization");
  for (; header != end; ++header) {
    ++credentials.authorizations;
    credentials.authorization = {header->second.data(), header->second.size()};
  }
  return peer;
}

}  // namespace pqsign
