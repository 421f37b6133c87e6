#include "tests/fuzz/api.h"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/log.h"
#include "formats/envelope.h"
#include "formats/wrapped_key.h"
#include "google/protobuf/text_format.h"
#include "pqsign/v1/kem_service.pb.h"
#include "pqsign/v1/key_service.pb.h"
#include "pqsign/v1/seal_service.pb.h"
#include "pqsign/v1/signing_service.pb.h"
#include "tests/fuzz/keys.h"

namespace pqsign::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

std::unique_ptr<Message> New(const google::protobuf::Descriptor& type) {
  auto* factory = google::protobuf::MessageFactory::generated_factory();
  return std::unique_ptr<Message>(factory->GetPrototype(&type)->New());
}

v1::SealStatus Seal() {
  return Ask<v1::GetSealResponse>("GetSeal", "").status();
}

std::string ToDaemon(std::string_view label, ByteView secret) {
  return Envelop(Seal().transport_key(), label, secret).value();
}

std::string WrappedSeed(const Message& message) {
  const auto* request =
      google::protobuf::DynamicCastMessage<v1::ImportKeyRequest>(&message);
  if (request == nullptr) return "";
  const Algorithm& algorithm =
      *FindAlgorithm(request->algorithm()).value_or(&DefaultAlgorithm());
  const KeySettings settings = KeySettings::Of(*request);
  return WrapKey(
             Ask<v1::GetWrappingKeyResponse>("GetWrappingKey", "").public_key(),
             {request->name(), algorithm, settings, /*is_long_form=*/false},
             AsBytes(SeedOf(algorithm)))
      .value();
}

std::string Backup() {
  std::string file;
  const auto replies = Call(MethodNamed("Backup"), {""}).value();
  for (const std::string& reply : replies) {
    v1::BackupResponse piece;
    CHECK(piece.ParseFromString(reply));
    file += piece.chunk();
  }
  return file;
}

std::string ValueOf(const std::string& word, const Message& message) {
  if (word == "@seal-key") return ToDaemon(kSealKeyLabel, LiveDaemon::kSealKey);
  if (word == "@new-seal-key") {
    return ToDaemon(kNewSealKeyLabel, LiveDaemon::kSealKey);
  }
  if (word == "@recovery-key") {
    return ToDaemon(kRecoveryKeyLabel, AsBytes(SeedOf(CustodyKem())));
  }
  if (word == "@x-wing") {
    return std::string(AsText(FixedKey(CustodyKem())->public_key()));
  }
  if (word == "@ml-dsa-44") {
    return std::string(AsText(FixedKey(Named("ML-DSA-44"))->public_key()));
  }
  if (word == "@signature") return FixedKey(Named("ML-DSA-44")).Sign("m");
  if (word == "@ciphertext") {
    return std::string(Named("ML-KEM-768").ciphertext_size, 'c');
  }
  if (word == "@wrapped-seed") return WrappedSeed(message);
  if (word == "@signer") return Seal().backup_signer();
  if (word == "@backup") {
    static const std::string kBackup = Backup();
    return kBackup;
  }
  return word;
}

// Returns whether anything changed.
// NOLINTNEXTLINE(misc-no-recursion)
bool FillInFields(Message& message) {
  const auto& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  bool changed = false;
  for (const FieldDescriptor* field : fields) {
    if (field->type() == FieldDescriptor::TYPE_BYTES) {
      const std::string word = reflection.GetString(message, field);
      const std::string value = ValueOf(word, message);
      reflection.SetString(&message, field, value);
      changed |= value != word;
    } else if (field->message_type() != nullptr && !field->is_repeated()) {
      changed |= FillInFields(*reflection.MutableMessage(&message, field));
    } else if (field->message_type() != nullptr) {
      for (int i = 0; i < reflection.FieldSize(message, field); ++i) {
        changed |= FillInFields(
            *reflection.MutableRepeatedMessage(&message, field, i));
      }
    }
  }
  return changed;
}

}  // namespace

std::vector<const Method*> Methods() {
  std::vector<const Method*> methods;
  for (const auto* type :
       {v1::SignRequest::descriptor(), v1::EncapsulateRequest::descriptor(),
        v1::KeyGenRequest::descriptor(), v1::SealRequest::descriptor()}) {
    const auto& service = *type->file()->service(0);
    for (int i = 0; i < service.method_count(); ++i) {
      methods.push_back(service.method(i));
    }
  }
  return methods;
}

const Method& MethodNamed(std::string_view name) {
  for (const Method* method : Methods()) {
    if (method->name() == name) return *method;
  }
  LOG(FATAL) << "the API has no method " << name;
}

std::unique_ptr<Message> Decode(const google::protobuf::Descriptor& type,
                                std::string_view wire) {
  std::unique_ptr<Message> message = New(type);
  return message->ParseFromString(wire) ? std::move(message) : nullptr;
}

std::string Encode(const Method& method, std::string_view text) {
  const std::unique_ptr<Message> request = New(*method.input_type());
  CHECK(google::protobuf::TextFormat::ParseFromString(text, request.get()))
      << text;
  return request->SerializeAsString();
}

std::string FillIn(const Method& method, std::string_view request) {
  const auto message = Decode(*method.input_type(), request);
  return message != nullptr && FillInFields(*message)
             ? message->SerializeAsString()
             : std::string(request);
}

absl::StatusOr<LiveDaemon::Messages> Call(
    const Method& method, const LiveDaemon::Messages& requests) {
  static const LiveDaemon kDaemon;
  return kDaemon.Call(method, requests);
}

}  // namespace pqsign::fuzz
