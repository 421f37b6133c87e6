// What the audit log says about a call. docs/audit.md describes the members.

#ifndef PQSIGN_SERVER_RPC_CALL_RECORD_H_
#define PQSIGN_SERVER_RPC_CALL_RECORD_H_

#include <cstdint>
#include <optional>
#include <span>

#include "absl/status/status.h"
#include "formats/audit/entry.h"
#include "server/access/gate.h"
#include "server/access/identity.h"
#include "server/access/methods.h"
#include "server/audit/log.h"
#include "server/signing/task.h"

namespace google::protobuf {
class Message;
}  // namespace google::protobuf

namespace pqsign {

enum class Recording : uint8_t {
  // It uses no secret and changes nothing.
  kNone,
  // A use of a secret key. Its result leaves only if its record is on disk.
  kUse,
  // A change. One record is on disk before it starts, so that no crash can hide
  // it, and a second gives its outcome.
  kChange,
  // A change that must work even when the log does not.
  kEmergency,
};

// A method that is not known to be harmless counts as a change.
Recording RecordingOf(const Method& method);

// For any method. It takes from the messages their numbers, switches and
// enumerations, and only the strings that name a key, an algorithm or a seal.
// Without `outcome`, the call is about to start.
AuditEntry CallEntry(const Method& method, const Identity& who,
                     const google::protobuf::Message& request,
                     const google::protobuf::Message* response,
                     const absl::Status* outcome);

// For the calls that go to the engine. Nothing if no operation used its key or
// met a refusal from it.
std::optional<AuditEntry> OperationsEntry(
    const Method& method, const Identity& who,
    std::span<const Operation> operations);

// Never waits.
void RecordDenial(AuditLog& log, const Denial& denial);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_CALL_RECORD_H_
