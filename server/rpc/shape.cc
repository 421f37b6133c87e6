#include "server/rpc/shape.h"

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "common/limits.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"
#include "grpcpp/support/proto_buffer_reader.h"

namespace pqsign {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedInputStream;

// In a request or an item, with all that it nests. That leaves a newer client
// room for fields that this daemon does not know.
constexpr int kMaxFields = 64;

class Scanner {
 public:
  explicit Scanner(CodedInputStream& input) : input_(input) {}

  // Reads one message, and adds its fields to `fields`. No type of the API
  // contains itself, so the recursion is shallow.
  // NOLINTNEXTLINE(misc-no-recursion)
  absl::Status Scan(const Descriptor& type, int& fields) {
    while (const uint32_t tag = input_.ReadTag()) {
      const auto kind = WireFormatLite::GetTagWireType(tag);
      const FieldDescriptor* field =
          type.FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
      const bool nested = field != nullptr &&
                          field->message_type() != nullptr &&
                          kind == WireFormatLite::WIRETYPE_LENGTH_DELIMITED;
      const bool item = nested && field->is_repeated();
      if (item) {
        ++items_;
      } else if (++fields > kMaxFields) {
        return absl::InvalidArgumentError(
            absl::StrCat("the request has over ", kMaxFields, " fields in one ",
                         type.full_name()));
      }
      if (nested) {
        int size = 0;
        if (!input_.ReadVarintSizeAsInt(&size)) return Malformed(type);
        const CodedInputStream::Limit outer = input_.PushLimit(size);
        int own_fields = 0;
        ABSL_RETURN_IF_ERROR(
            Scan(*field->message_type(), item ? own_fields : fields));
        input_.PopLimit(outer);
      } else if (kind == WireFormatLite::WIRETYPE_START_GROUP ||
                 !WireFormatLite::SkipField(&input_, tag)) {
        return Malformed(type);  // proto3 has no groups.
      }
    }
    return input_.ConsumedEntireMessage() ? absl::OkStatus() : Malformed(type);
  }

  size_t items() const { return items_; }

 private:
  CodedInputStream& input_;
  size_t items_ = 0;
};

}  // namespace

absl::StatusOr<size_t> CheckShape(grpc::ByteBuffer& wire,
                                  const Descriptor& type) {
  if (!wire.Valid()) return Malformed(type);
  grpc::ProtoBufferReader reader(&wire);
  CodedInputStream input(&reader);
  Scanner scanner(input);
  int fields = 0;
  ABSL_RETURN_IF_ERROR(scanner.Scan(type, fields));
  if (scanner.items() <= kMaxBatchSize) return scanner.items();
  return absl::InvalidArgumentError(
      absl::StrCat("the batch has ", scanner.items(),
                   " items, over the limit of ", kMaxBatchSize));
}

absl::Status Malformed(const Descriptor& type) {
  return absl::InvalidArgumentError(
      absl::StrCat("the request is not a well-formed ", type.full_name()));
}

}  // namespace pqsign
