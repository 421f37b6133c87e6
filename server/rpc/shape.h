// Looks over a request before it is parsed. Two bytes on the wire can be an
// empty item or an unknown field, and parsing makes 50 or more of each. So
// without a bound on their number, a request's size would not bound its memory.

#ifndef PQSIGN_SERVER_RPC_SHAPE_H_
#define PQSIGN_SERVER_RPC_SHAPE_H_

#include <cstddef>

#include "absl/status/statusor.h"
#include "google/protobuf/descriptor.h"
#include "grpcpp/support/byte_buffer.h"

namespace pqsign {

// Returns the number of items, if `type` is a batch, and otherwise 0. Fails
// with InvalidArgument if `wire` has too many items or fields, or is malformed.
absl::StatusOr<size_t> CheckShape(grpc::ByteBuffer& wire,
                                  const google::protobuf::Descriptor& type);

// The error for bytes that are not a message of `type`.
absl::Status Malformed(const google::protobuf::Descriptor& type);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_SHAPE_H_
