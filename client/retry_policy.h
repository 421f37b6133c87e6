// Which calls are repeated, when, and on which replica.

#ifndef PQSIGN_CLIENT_RETRY_POLICY_H_
#define PQSIGN_CLIENT_RETRY_POLICY_H_

#include <grpcpp/support/channel_arguments.h>

#include <chrono>
#include <string_view>

#include "absl/status/status.h"

namespace pqsign {

// A gRPC service config. It lists only the calls whose repetition gives the
// same outcome: one that makes a key or changes the seal is never repeated, and
// a health check reports what it first finds. The pauses add up to at least
// 1.2 s, all within the call's one deadline.
//
// Never list an upload. When gRPC 1.83 retries a stream in mid-write, the
// daemon can receive other bytes than were written, and would sign those.
inline constexpr char kRetryPolicy[] = R"({"methodConfig": [{
  "name": [
    {"service": "pqsign.v1.SigningService", "method": "Sign"},
    {"service": "pqsign.v1.SigningService", "method": "Verify"},
    {"service": "pqsign.v1.SigningService", "method": "BatchSign"},
    {"service": "pqsign.v1.SigningService", "method": "BatchVerify"},
    {"service": "pqsign.v1.KemService", "method": "Encapsulate"},
    {"service": "pqsign.v1.KemService", "method": "Decapsulate"},
    {"service": "pqsign.v1.KeyService", "method": "GetKey"},
    {"service": "pqsign.v1.KeyService", "method": "GetWrappingKey"},
    {"service": "pqsign.v1.KeyService", "method": "ListKeys"},
    {"service": "pqsign.v1.KeyService", "method": "ListKeyVersions"},
    {"service": "pqsign.v1.KeyService", "method": "ListAlgorithms"},
    {"service": "pqsign.v1.KeyService", "method": "DisableKey"},
    {"service": "pqsign.v1.KeyService", "method": "EnableKey"},
    {"service": "pqsign.v1.KeyService", "method": "DestroyKey"},
    {"service": "pqsign.v1.KeyService", "method": "CancelDestruction"},
    {"service": "pqsign.v1.SealService", "method": "GetSeal"}
  ],
  "retryPolicy": {
    "retryableStatusCodes": ["UNAVAILABLE", "RESOURCE_EXHAUSTED", "CANCELLED"],
    "maxAttempts": 5,
    "initialBackoff": "0.1s",
    "backoffMultiplier": 2,
    "maxBackoff": "1s"
  }
}]})";

// Whether that lists the call which takes this message, such as "SignRequest".
bool IsSafeToRepeat(std::string_view request_name);

// For a channel that keeps to one daemon, and repeats the safe calls.
grpc::ChannelArguments RetryArguments();

// For one that also takes the ready replicas in turn, and drops a silent one.
enum class OnOverload { kRetry, kFail };
grpc::ChannelArguments BalancingArguments(OnOverload on_overload);

// Whether another replica might do better. Cancelled is what a call gets that
// arrives just as the daemon stops.
inline bool IsReplicaFailure(absl::StatusCode code) {
  return code == absl::StatusCode::kUnavailable ||
         code == absl::StatusCode::kCancelled;
}

// The same, of one result in a batch's reply.
template <typename Result>
bool IsReplicaFailure(const Result& result) {
  return IsReplicaFailure(static_cast<absl::StatusCode>(result.error().code()));
}

// gRPC repeats no call whose reply had begun, so the caller sends that once
// more. An upload, or the failed items of a batch, it sends again this often.
inline constexpr int kMaxResends = 4;

// `resend` counts from 0. The pauses are those of gRPC's own retries.
inline std::chrono::milliseconds PauseBefore(int resend) {
  return std::chrono::milliseconds(100 << resend);
}

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_RETRY_POLICY_H_
