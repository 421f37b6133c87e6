// Which calls gRPC may repeat, and when.

#ifndef PQSIGN_CLIENT_RETRY_POLICY_H_
#define PQSIGN_CLIENT_RETRY_POLICY_H_

namespace pqsign {

// A gRPC service config. It lists only the calls whose repetition gives the
// same outcome: one that makes a key, changes the seal or streams is never
// repeated, and a health check reports what it first finds. The pauses add up
// to at least 1.2 s, all within the call's one deadline. CANCELLED is what a
// call gets that arrives just as the daemon stops.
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

// A larger request is not kept for a retry. A full batch of signatures fits.
inline constexpr int kMaxRetriedSize = 4 << 20;

// Well within those 1.2 s, so that a call finds a daemon that has come back.
inline constexpr int kFirstReconnectMs = 100;
inline constexpr int kLongestReconnectMs = 400;

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_RETRY_POLICY_H_
