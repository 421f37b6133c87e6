#include "server/rpc/call_record.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "core/bytes.h"
#include "formats/audit/entry.h"
#include "formats/custody.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/message.h"
#include "policy/permission.h"
#include "server/access/gate.h"
#include "server/access/identity.h"
#include "server/access/methods.h"
#include "server/audit/log.h"
#include "server/keys/key_info.h"
#include "server/signing/task.h"

namespace pqsign {
namespace {

using Field = google::protobuf::FieldDescriptor;
using Proto = google::protobuf::Message;

constexpr size_t kUsualItemSize = 256;

AuditEntry Opening(std::string_view method, const Identity& who) {
  AuditEntry entry(method);
  entry.Text("who", who.name);
  if (!who.claims.empty()) {
    entry.BeginObject("claims");
    for (const auto& [name, value] : who.claims) entry.Pair(name, value);
    entry.EndObject();
  }
  return entry;
}

void AddOutcome(AuditEntry& entry, const absl::Status& status) {
  entry.Text("outcome", absl::StatusCodeToString(status.code()));
  if (!status.ok()) entry.Text("reason", status.message(), 256);
}

// The members of an item, each named once: the first to give a name wins.
class Item {
 public:
  explicit Item(AuditEntry& entry) : entry_(entry) {}

  // NOLINTNEXTLINE(misc-no-recursion): no message of the API contains itself.
  void AddFieldsOf(const Proto& message) {
    std::vector<const Field*> fields;
    message.GetReflection()->ListFields(message, &fields);
    for (const Field* field : fields) {
      if (field->is_repeated() || field->options().debug_redact()) continue;
      if (field->cpp_type() == Field::CPPTYPE_MESSAGE) {
        AddFieldsOf(message.GetReflection()->GetMessage(message, field));
      } else {
        AddScalar(message, field);
      }
    }
  }

 private:
  void AddScalar(const Proto& message, const Field* field) {
    const std::string_view name =
        field->name() == "name" ? "key" : field->name();
    if (std::ranges::count(named_, name) > 0) return;
    named_.push_back(name);
    const google::protobuf::Reflection& values = *message.GetReflection();
    if (field->type() == Field::TYPE_BOOL) {
      entry_.Flag(name, values.GetBool(message, field));
    } else if (field->type() == Field::TYPE_UINT32) {
      entry_.Number(name, values.GetUInt32(message, field));
    } else if (field->type() == Field::TYPE_UINT64) {
      entry_.Number(name, values.GetUInt64(message, field));
    } else if (field->type() == Field::TYPE_INT64) {  // A time since 1970.
      entry_.Number(name, values.GetInt64(message, field));
    } else if (field->type() == Field::TYPE_ENUM) {
      entry_.Text(name, values.GetEnum(message, field)->name());
    } else if (field->type() == Field::TYPE_STRING &&
               (name == "key" || name == "algorithm" || name == "kind")) {
      entry_.Text(name, values.GetString(message, field), kMaxKeyNameSize);
    } else if (field->type() == Field::TYPE_BYTES &&
               (name == "id" || name == "recovery_key_id")) {
      const std::string id = values.GetString(message, field);
      entry_.Hex(name, AsBytes(id.substr(0, kCustodyIdSize)));
    }
  }

  AuditEntry& entry_;
  std::vector<std::string_view> named_;
};

// What each item of a record starts from: the key versions that the response
// lists, or else the response itself, which may be null.
std::vector<const Proto*> ResultsIn(const Proto* response) {
  const Field* versions =
      response == nullptr
          ? nullptr
          : response->GetDescriptor()->FindFieldByName("versions");
  if (versions == nullptr) return {response};
  const google::protobuf::Reflection& values = *response->GetReflection();
  std::vector<const Proto*> results(values.FieldSize(*response, versions));
  for (int i = 0; const Proto*& result : results) {
    result = &values.GetRepeatedMessage(*response, versions, i++);
  }
  return results;
}

// The gate records its own denials, and the other failures never reach a key.
bool IsWorthRecording(const Operation& operation) {
  using enum absl::StatusCode;
  constexpr std::array kAnswersOfKeys = {kNotFound, kFailedPrecondition,
                                         kDataLoss, kInternal};
  return operation.status.ok()
             ? !std::holds_alternative<HashStep>(operation.step)
             : std::ranges::count(kAnswersOfKeys, operation.status.code()) > 0;
}

}  // namespace

Recording RecordingOf(const Method& method) {
  if (method.name == "GetWrappingKey") return Recording::kNone;
  if (method.name == "Seal") return Recording::kEmergency;
  switch (method.permission) {
    case Permission::kRead:
    case Permission::kVerify:
      return Recording::kNone;
    case Permission::kSign:
    case Permission::kDecapsulate:
      return Recording::kUse;
    default:
      return Recording::kChange;
  }
}

AuditEntry CallEntry(const Method& method, const Identity& who,
                     const Proto& request, const Proto* response,
                     const absl::Status* outcome) {
  AuditEntry entry = Opening(method.name, who);
  entry.BeginList("items");
  for (const Proto* result : ResultsIn(response)) {
    Item item(entry.BeginObject());
    if (result != nullptr) item.AddFieldsOf(*result);
    item.AddFieldsOf(request);
    if (outcome == nullptr) {
      entry.Text("outcome", "BEGUN");
    } else {
      AddOutcome(entry, *outcome);
    }
    entry.EndObject();
  }
  entry.EndList();
  return entry;
}

std::optional<AuditEntry> OperationsEntry(
    const Method& method, const Identity& who,
    std::span<const Operation> operations) {
  if (std::ranges::none_of(operations, IsWorthRecording)) return std::nullopt;
  AuditEntry entry = Opening(method.name, who);
  entry.Reserve(operations.size() * kUsualItemSize);
  entry.BeginList("items");
  for (const Operation& operation : operations) {
    if (!IsWorthRecording(operation)) continue;
    entry.BeginObject()
        .Text("key", operation.key_name, kMaxKeyNameSize)
        .Number("version", operation.version);
    if (operation.deterministic) entry.Flag("deterministic", true);
    const auto* sign = std::get_if<SignStep>(&operation.step);
    if (sign != nullptr && operation.status.ok()) {
      entry.Signature(sign->mu, AsBytes(*sign->signature));
    }
    AddOutcome(entry, operation.status);
    entry.EndObject();
  }
  entry.EndList();
  return entry;
}

void RecordDenial(AuditLog& log, const Denial& denial) {
  if (!log.denials().Admit(denial.method, denial.status.code(),
                           denial.who != nullptr)) {
    return;
  }
  AuditEntry entry = Opening(denial.method, *denial.who);
  entry.Flag("denied", true).BeginList("items").BeginObject();
  if (!denial.key.empty()) entry.Text("key", denial.key);
  AddOutcome(entry, denial.status);
  entry.EndObject().EndList();
  log.Append(std::move(entry), [](const absl::Status&) {});
}

}  // namespace pqsign
