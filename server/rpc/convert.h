// Between the API's messages and the daemon's own types. Every check of a
// request that needs no key is here, and fails with InvalidArgument.

#ifndef PQSIGN_SERVER_RPC_CONVERT_H_
#define PQSIGN_SERVER_RPC_CONVERT_H_

#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "core/algorithm.h"
#include "pqsign/v1/kem_service.pb.h"
#include "pqsign/v1/key_service.pb.h"
#include "pqsign/v1/signing_service.pb.h"
#include "server/keys/key_info.h"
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

// The result borrows from the request.
absl::StatusOr<KeySpec> Decode(const v1::KeyGenRequest& request);
absl::StatusOr<KeySpec> Decode(const v1::ImportKeyRequest& request);

struct PageSpec {
  std::string after;
  size_t limit;
};
absl::StatusOr<PageSpec> Decode(const v1::ListKeysRequest& request);

void Encode(const Algorithm& algorithm, v1::Algorithm& row);
void Encode(const KeyInfo& info, v1::Key& key);
void Encode(const KeyPage& page, v1::ListKeysResponse& response);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_CONVERT_H_
