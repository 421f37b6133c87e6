// The request path of every method: bytes on the daemon's socket, through shape
// checks, conversion, the queues, the workers and the audit log, to a reply.

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "pqsign/v1/kem_service.pb.h"
#include "pqsign/v1/key_service.pb.h"
#include "pqsign/v1/seal_service.pb.h"
#include "pqsign/v1/signing_service.pb.h"
#include "tests/fuzz/api.h"
#include "tests/fuzz/target.h"

namespace pqsign::fuzz {
namespace {

using Messages = LiveDaemon::Messages;

template <typename Message>
Message As(const std::string& wire) {
  Message message;
  CHECK(message.ParseFromString(wire));
  return message;
}

// No request is the daemon's fault.
void CheckBlamesCaller(absl::StatusCode code, std::string_view message) {
  using enum absl::StatusCode;
  CHECK(
      std::ranges::count(std::array{kInvalidArgument, kNotFound, kAlreadyExists,
                                    kFailedPrecondition, kPermissionDenied,
                                    kResourceExhausted, kAborted},
                         code) == 1 &&
      !message.empty())
      << code << ": " << message;
}

void CheckSigned(const v1::SignRequest& asked, const v1::SignResponse& answer) {
  if (asked.version() != 0) CHECK_EQ(answer.version(), asked.version());
  v1::VerifyRequest request;
  request.set_key(asked.key());
  request.set_version(answer.version());
  if (asked.has_message()) request.set_message(asked.message());
  if (asked.has_mu()) request.set_mu(asked.mu());
  if (asked.has_prehash()) *request.mutable_prehash() = asked.prehash();
  request.set_context(asked.context());
  request.set_signature(answer.signature());
  CHECK(Ask<v1::VerifyResponse>("Verify", request.SerializeAsString()).valid());
}

void CheckBatchSigned(const v1::BatchSignRequest& asked,
                      const v1::BatchSignResponse& answer) {
  CHECK_EQ(answer.results_size(), asked.requests_size());
  for (int i = 0; const auto& result : answer.results()) {
    const v1::SignRequest& item = asked.requests(i++);
    if (result.has_response()) {
      CheckSigned(item, result.response());
    } else {
      CheckBlamesCaller(static_cast<absl::StatusCode>(result.error().code()),
                        result.error().message());
    }
  }
}

void CheckUploadSigned(const Messages& parts, const v1::SignResponse& answer) {
  const auto header = As<v1::SignChunkedRequest>(parts.at(0)).header();
  v1::SignRequest whole;
  whole.set_key(header.key());
  whole.set_version(header.version());
  whole.set_context(header.context());
  for (const std::string& part : parts) {
    *whole.mutable_message() += As<v1::SignChunkedRequest>(part).chunk();
  }
  CheckSigned(whole, answer);
}

void CheckEncapsulated(const v1::EncapsulateRequest& asked,
                       const v1::EncapsulateResponse& answer) {
  if (!asked.has_key()) return;
  v1::DecapsulateRequest request;
  request.set_key(asked.key());
  request.set_version(answer.version());
  request.set_ciphertext(answer.ciphertext());
  CHECK(Ask<v1::DecapsulateResponse>("Decapsulate", request.SerializeAsString())
            .shared_secret() == answer.shared_secret());
}

void CheckAnswer(std::string_view name, const Messages& requests,
                 const std::string& reply) {
  const std::string& request = requests.at(0);
  if (name == "Sign") {
    CheckSigned(As<v1::SignRequest>(request), As<v1::SignResponse>(reply));
  } else if (name == "BatchSign") {
    CheckBatchSigned(As<v1::BatchSignRequest>(request),
                     As<v1::BatchSignResponse>(reply));
  } else if (name == "SignChunked") {
    CheckUploadSigned(requests, As<v1::SignChunkedResponse>(reply).response());
  } else if (name == "BatchVerify") {
    CHECK_EQ(As<v1::BatchVerifyResponse>(reply).results_size(),
             As<v1::BatchVerifyRequest>(request).requests_size());
  } else if (name == "Encapsulate") {
    CheckEncapsulated(As<v1::EncapsulateRequest>(request),
                      As<v1::EncapsulateResponse>(reply));
  }
}

// Or the inputs that follow would all be refused alike.
void Undo(std::string_view name, const Messages& requests) {
  if (name == "Seal") {
    AskInText<v1::UnsealResponse>("Unseal", "seal_key: '@seal-key'");
  }
  if (name == "DestroyKey") {
    Call(MethodNamed("CancelDestruction"), requests).IgnoreError();
  }
  if (name == "DestroyKey" || name == "DisableKey") {
    Call(MethodNamed("EnableKey"), requests).IgnoreError();
  }
}

std::vector<std::string_view> MessagesIn(const Method& method,
                                         std::string_view input) {
  if (!method.client_streaming()) return {input};
  return absl::StrSplit(input, kDivider);
}

bool Serve(const Method& method, std::string_view input) {
  Messages requests;
  for (const std::string_view message : MessagesIn(method, input)) {
    requests.push_back(FillIn(method, message));
  }
  const absl::StatusOr<Messages> replies = Call(method, requests);
  if (!replies.ok()) {
    CheckBlamesCaller(replies.status().code(), replies.status().message());
    return false;
  }
  for (const std::string& reply : *replies) {
    CHECK(Decode(*method.output_type(), reply) != nullptr);
  }
  CheckAnswer(method.name(), requests, replies->at(0));
  Undo(method.name(), requests);
  return true;
}

// In protobuf's text format. A method that is not here gets the empty request.
std::multimap<std::string_view, std::string> Seeds() {
  const std::string digest = absl::StrCat("'", std::string(64, 'd'), "'");
  const std::string prehash =
      absl::StrCat("prehash {hash: 'SHA2-512' digest: ", digest, "}");
  const std::string verify = "message: 'm' signature: '@signature' ";
  const std::string stranger =
      "public_key: '@ml-dsa-44' algorithm: 'ML-DSA-44'";
  return {
      {"Sign", "key: 'a' version: 1 message: 'm' deterministic: true"},
      {"Sign", "key: 'a' version: 1 mu: " + digest},
      {"Sign", "key: 'a' context: 'c' " + prehash},
      {"Sign", "key: 'b' context: 'c' message: 'm'"},
      {"Sign", "key: 'c' " + prehash},
      {"Verify", verify + "key: 'a' version: 1"},
      {"Verify", verify + stranger},
      {"BatchSign",
       "requests {key: 'a' message: 'm'} requests {key: 'c' message: 'n'} "
       "requests {key: 'k' message: 'o'}"},
      {"BatchVerify", absl::StrCat("requests {", verify, "key: 'a'} requests {",
                                   verify, stranger, "}")},
      {"SignChunked", Both("header {key: 'a' context: 'c'}",
                           Both("chunk: 'm'", "chunk: 'n'"))},
      {"Encapsulate", "key: 'k' version: 1"},
      {"Encapsulate", "public_key: '@x-wing' algorithm: 'X-Wing'"},
      {"Decapsulate", "key: 'k' version: 1 ciphertext: '@ciphertext'"},
      {"KeyGen", "name: 'new' algorithm: 'ML-DSA-44' context: 'c'"},
      {"ImportKey",
       "name: 'in' algorithm: 'ML-KEM-512' wrapped_seed: '@wrapped-seed'"},
      {"GetKey", "name: 'a' version: 1"},
      {"ListKeys",
       "page_size: 2 page_token: 'YWZ0ZXI6YQ' omit_public_keys: true"},
      {"ListKeyVersions", "name: 'a' page_size: 1 page_token: 'YWZ0ZXI6Mg'"},
      {"RotateKey", "name: 'b'"},
      {"DisableKey", "name: 'b' version: 1"},
      {"EnableKey", "name: 'b' version: 1"},
      {"DestroyKey", "name: 'b' version: 1"},
      {"CancelDestruction", "name: 'doomed' version: 1"},
      {"Unseal", "seal_key: '@seal-key'"},
      {"ChangeSeal",
       "seal_key: '@seal-key' new_seal_key: '@new-seal-key' settings {kind: "
       "'shares' id: '0123456789abcdef' threshold: 2 shares: 3}"},
      {"SetRecoveryKey",
       "seal_key: '@seal-key' recovery_public_key: '@x-wing'"},
      {"Restore", Both("header {recovery_key: '@recovery-key' signer: "
                       "'@signer' seal_key: '@seal-key'}",
                       "chunk: '@backup'")},
  };
}

void MakeKeys() {
  AskInText<v1::ImportKeyResponse>(
      "ImportKey",
      "name: 'a' algorithm: 'ML-DSA-44' allow_deterministic: true "
      "wrapped_seed: '@wrapped-seed'");
  for (const char* key :
       {"name: 'b' context: 'c' verify_after_sign: true",
        "name: 'c' algorithm: 'MLDSA65-Ed25519-SHA512'",
        "name: 'k' algorithm: 'ML-KEM-768'", "name: 'doomed'"}) {
    AskInText<v1::KeyGenResponse>("KeyGen", key);
  }
  AskInText<v1::DestroyKeyResponse>("DestroyKey", "name: 'doomed' version: 1");
  AskInText<v1::SetRecoveryKeyResponse>(
      "SetRecoveryKey", "seal_key: '@seal-key' recovery_public_key: '@x-wing'");
}

std::vector<Parser> Parsers() {
  MakeKeys();
  const auto seeds = Seeds();
  std::vector<Parser> parsers;
  for (const Method* method : Methods()) {
    Parser& parser = parsers.emplace_back();
    parser.name = method->name();
    parser.accepts = std::bind_front(Serve, std::cref(*method));
    for (auto [seed, end] = seeds.equal_range(method->name()); seed != end;
         ++seed) {
      parser.seeds.push_back(
          absl::StrJoin(MessagesIn(*method, seed->second), kDivider,
                        [&](std::string* out, std::string_view text) {
                          *out += Encode(*method, text);
                        }));
    }
    if (parser.seeds.empty()) parser.seeds = {""};
  }
  return parsers;
}

const Target kTarget("requests", Parsers);

}  // namespace
}  // namespace pqsign::fuzz
