// The cost of a call alone: `empty_server CA CERT KEY` is a stock gRPC server,
// on loopback with mutual TLS, whose Sign returns zeros of a signature's size.

#include <iostream>
#include <memory>

#include "absl/log/check.h"
#include "core/algorithm.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "pqsign/v1/key_service.grpc.pb.h"
#include "pqsign/v1/signing_service.grpc.pb.h"
#include "server/rpc/tls.h"

namespace pqsign::bench {
namespace {

grpc::ServerUnaryReactor* Reply(grpc::CallbackServerContext* context) {
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  reactor->Finish(grpc::Status::OK);
  return reactor;
}

// pqsign-load looks up its algorithm and its key before it starts.
class Keys final : public v1::KeyService::CallbackService {
 public:
  grpc::ServerUnaryReactor* GetKey(grpc::CallbackServerContext* context,
                                   const v1::GetKeyRequest* request,
                                   v1::GetKeyResponse* response) override {
    response->mutable_key()->set_name(request->name());
    response->mutable_key()->set_algorithm(DefaultAlgorithm().name);
    return Reply(context);
  }

  grpc::ServerUnaryReactor* ListAlgorithms(
      grpc::CallbackServerContext* context,
      const v1::ListAlgorithmsRequest* /*request*/,
      v1::ListAlgorithmsResponse* /*response*/) override {
    return Reply(context);
  }
};

class Signing final : public v1::SigningService::CallbackService {
 public:
  grpc::ServerUnaryReactor* Sign(grpc::CallbackServerContext* context,
                                 const v1::SignRequest* /*request*/,
                                 v1::SignResponse* response) override {
    response->mutable_signature()->resize(DefaultAlgorithm().signature_size);
    return Reply(context);
  }
};

void Serve(const TlsPaths& files) {
  const auto credentials = LoadTlsCredentials(files);
  QCHECK_OK(credentials.status());
  Keys keys;
  Signing signing;
  int port = 0;
  grpc::EnableDefaultHealthCheckService(true);
  const std::unique_ptr<grpc::Server> server =
      grpc::ServerBuilder()
          .RegisterService(&keys)
          .RegisterService(&signing)
          .AddListeningPort("127.0.0.1:0", *credentials, &port)
          .BuildAndStart();
  QCHECK(server != nullptr);
  std::cerr << "Listening on 127.0.0.1:" << port
            << " with mutual TLS\nThe empty server is ready\n";
  server->Wait();
}

}  // namespace
}  // namespace pqsign::bench

int main(int argc, char** argv) {
  QCHECK_EQ(argc, 4) << "usage: empty_server CA CERT KEY";
  pqsign::bench::Serve({.ca = argv[1], .cert = argv[2], .key = argv[3]});
}
