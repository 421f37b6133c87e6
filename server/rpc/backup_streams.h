// The streams of Backup and Restore. Each reactor deletes itself.

#ifndef PQSIGN_SERVER_RPC_BACKUP_STREAMS_H_
#define PQSIGN_SERVER_RPC_BACKUP_STREAMS_H_

#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/server_callback.h"
#include "server/custody/custodian.h"
#include "server/rpc/door.h"

namespace pqsign {

grpc::ServerWriteReactor<grpc::ByteBuffer>* StartBackup(
    const Door& door, grpc::CallbackServerContext* context,
    Custodian& custodian);

grpc::ServerReadReactor<grpc::ByteBuffer>* StartRestore(
    const Door& door, grpc::CallbackServerContext* context,
    grpc::ByteBuffer& response, Custodian& custodian);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_BACKUP_STREAMS_H_
