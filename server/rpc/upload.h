// SignChunked: the engine hashes each chunk into mu, and then signs that.

#ifndef PQSIGN_SERVER_RPC_UPLOAD_H_
#define PQSIGN_SERVER_RPC_UPLOAD_H_

#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/server_callback.h"
#include "server/rpc/door.h"
#include "server/signing/engine.h"

namespace pqsign {

// The reactor deletes itself when the call is over.
grpc::ServerReadReactor<grpc::ByteBuffer>* StartUpload(
    const Door& door, grpc::CallbackServerContext* context,
    grpc::ByteBuffer& response, Engine& engine);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_UPLOAD_H_
