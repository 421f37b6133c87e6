// Between the API's messages and the engine's operations. Every check of a
// request that needs no key is here, and fails with InvalidArgument.

#ifndef PQSIGN_SERVER_RPC_CONVERT_H_
#define PQSIGN_SERVER_RPC_CONVERT_H_

#include <cstddef>
#include <string_view>

#include "absl/status/status.h"
#include "pqsign/v1/kem_service.pb.h"
#include "pqsign/v1/signing_service.pb.h"
#include "server/signing/task.h"

namespace pqsign {

// These fill in a fresh `operation`, which borrows from the request. It also
// borrows the response, and writes its bytes straight into that.
absl::Status Decode(const v1::SignRequest& request, v1::SignResponse& response,
                    Operation& operation);
absl::Status Decode(const v1::VerifyRequest& request,
                    v1::VerifyResponse& response, Operation& operation);
absl::Status Decode(const v1::EncapsulateRequest& request,
                    v1::EncapsulateResponse& response, Operation& operation);
absl::Status Decode(const v1::DecapsulateRequest& request,
                    v1::DecapsulateResponse& response, Operation& operation);

// For an operation that has succeeded.
void Encode(const Operation& operation, auto& response) {
  response.set_version(operation.version);
  response.set_algorithm(operation.algorithm->name);
}
void Encode(const Operation& operation, v1::VerifyResponse& response);

absl::Status CheckMessageSize(std::string_view what, size_t size);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_CONVERT_H_
