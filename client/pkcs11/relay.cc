#include "client/pkcs11/relay.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/ascii.h"
#include "client/client.h"
#include "client/hashed_request.h"
#include "client/pkcs11/wire.h"
#include "client/program.h"
#include "core/algorithm.h"
#include "core/message_hasher.h"
#include "formats/public_key.h"

namespace pqsign::pkcs11 {
namespace {

// Up to this size, sending a message costs less than asking for the key to hash
// it under.
constexpr size_t kLargestWhole = size_t{192} << 10;

struct ParameterSet {
  CK_ULONG number;
  std::string_view algorithm;
};

constexpr auto kParameterSets =
    std::to_array<ParameterSet>({{CKP_ML_DSA_44, "ML-DSA-44"},
                                 {CKP_ML_DSA_65, "ML-DSA-65"},
                                 {CKP_ML_DSA_87, "ML-DSA-87"}});

CK_RV ToResult(const absl::Status& status) {
  switch (status.code()) {
    case absl::StatusCode::kNotFound:
      return CKR_KEY_HANDLE_INVALID;
    case absl::StatusCode::kAlreadyExists:
    case absl::StatusCode::kInvalidArgument:
      return CKR_ATTRIBUTE_VALUE_INVALID;
    case absl::StatusCode::kFailedPrecondition:
    case absl::StatusCode::kPermissionDenied:
    case absl::StatusCode::kResourceExhausted:
    case absl::StatusCode::kUnauthenticated:
      return CKR_FUNCTION_REJECTED;
    default:
      return CKR_DEVICE_ERROR;
  }
}

// Serves one line.
class Attendant {
 public:
  Attendant(Client client, Line line)
      : client_(std::move(client)), line_(std::move(line)) {}

  void operator()() {
    while (Next()) {
      signature_.clear();
      const absl::StatusOr<CK_RV> result = Answer();
      // The module reads nothing until it has sent the whole message.
      while (request_.more) {
        if (!Next()) return;
      }
      // A number is all that the host gets, so the cause goes to its log.
      if (!result.ok()) Complain(result.status().message());
      line_.Send(Reply{result.ok() ? *result : ToResult(result.status())},
                 signature_);
    }
  }

 private:
  std::string_view name() const { return request_.key.name.view(); }

  bool Next() {
    Request next;
    const std::optional<std::string_view> body = line_.Receive(next);
    if (next.protocol != kProtocol) {
      Complain("the module is from another release: restart its host");
      return false;
    }
    if (!body) return false;
    request_ = next;
    piece_ = *body;
    if (request_.verb == Verb::kVerify && !request_.more) {
      const size_t size = std::min(request_.key.signature_size, piece_.size());
      claimed_ = piece_.substr(piece_.size() - size);
      piece_.remove_suffix(size);
    }
    return true;
  }

  absl::Status NextPiece() {
    return Next() ? absl::OkStatus()
                  : absl::CancelledError("the operation was abandoned");
  }

  // Joins pieces in `start_`, until the message ends or proves to be long.
  absl::Status Gather() {
    start_ = piece_;
    while (request_.more && start_.size() < kLargestWhole) {
      ABSL_RETURN_IF_ERROR(NextPiece());
      start_ += piece_;
    }
    piece_ = start_;
    return absl::OkStatus();
  }

  // Gives `sink` this piece of the message, and all that follow.
  absl::Status Pour(Client::Sink sink) {
    while (true) {
      ABSL_RETURN_IF_ERROR(sink(AsBytes(piece_)));
      if (!request_.more) return absl::OkStatus();
      ABSL_RETURN_IF_ERROR(NextPiece());
    }
  }

  absl::StatusOr<CK_RV> Answer() {
    if (request_.more) {
      ABSL_RETURN_IF_ERROR(Gather());
    }
    switch (request_.verb) {
      case Verb::kFindAll:
        return FindAll();
      case Verb::kFind:
        return Find();
      case Verb::kGenerate:
        return Generate();
      case Verb::kSign: {
        ABSL_ASSIGN_OR_RETURN(const v1::SignResponse response, Sign());
        signature_ = response.signature();
        return CKR_OK;
      }
      case Verb::kVerify:
        return Verify();
    }
    return CKR_FUNCTION_NOT_SUPPORTED;
  }

  static const ParameterSet* SetOf(const v1::Key& key) {
    const auto* set = std::ranges::find(kParameterSets, key.algorithm(),
                                        &ParameterSet::algorithm);
    return set == kParameterSets.end() ? nullptr : set;
  }

  // Only ML-DSA keys that are in force are objects.
  void Show(const v1::Key& key) const {
    const ParameterSet* set = SetOf(key);
    if (set == nullptr || key.state() != v1::Key::STATE_ENABLED) return;
    const Algorithm& algorithm = **FindAlgorithm(set->algorithm);
    KeyFacts facts = {.name = {},
                      .version = key.version(),
                      .parameter_set = set->number,
                      .public_key_size = key.public_key().size(),
                      .signature_size = algorithm.signature_size,
                      .imported = key.imported(),
                      .allow_deterministic = key.allow_deterministic(),
                      .context = {}};
    if (facts.name.Set(key.name()) &&
        (!key.has_context() || facts.context.emplace().Set(key.context()))) {
      line_.Send(Reply{.more = true, .key = facts},
                 PublicKeyToDer(algorithm, AsBytes(key.public_key())));
    }
  }

  // One damaged record must not hide every other key.
  static absl::Status PassOverDamage(absl::Status listing) {
    if (!absl::IsDataLoss(listing)) return listing;
    Complain(listing.message());
    return absl::OkStatus();
  }

  absl::StatusOr<CK_RV> FindAll() const {
    std::vector<std::string> rotated;
    ABSL_RETURN_IF_ERROR(
        PassOverDamage(client_.ListKeys([&](const v1::Key& newest) {
          if (newest.version() == 1) {
            Show(newest);
          } else if (SetOf(newest) != nullptr) {
            rotated.push_back(newest.name());
          }
        })));
    for (const std::string& name : rotated) {
      ABSL_RETURN_IF_ERROR(PassOverDamage(client_.ListKeyVersions(
          name, [this](const v1::Key& key) { Show(key); })));
    }
    return CKR_OK;
  }

  // A key that the caller may not read is not found, as in a listing.
  absl::StatusOr<CK_RV> Find() const {
    if (!std::ranges::all_of(name(), absl::ascii_isascii)) return CKR_OK;
    const auto key = client_.GetKey(name(), request_.key.version);
    if (key.ok()) {
      Show(*key);
    } else if (absl::IsPermissionDenied(key.status())) {
      Complain(key.status().message());
    } else if (!absl::IsNotFound(key.status()) &&
               !absl::IsInvalidArgument(key.status())) {
      return key.status();
    }
    return CKR_OK;
  }

  absl::StatusOr<CK_RV> Generate() const {
    const auto* set = std::ranges::find(
        kParameterSets, request_.key.parameter_set, &ParameterSet::number);
    if (set == kParameterSets.end()) return CKR_PARAMETER_SET_NOT_SUPPORTED;
    if (!std::ranges::all_of(name(), absl::ascii_isascii)) {
      return absl::InvalidArgumentError("a key's label must be ASCII");
    }
    v1::KeyGenRequest call;
    call.set_name(name());
    call.set_algorithm(set->algorithm);
    ABSL_ASSIGN_OR_RETURN(const v1::Key key, client_.KeyGen(call));
    Show(key);
    return CKR_OK;
  }

  template <typename Call>
  Call Addressed() const {
    Call call;
    call.set_key(name());
    call.set_version(request_.key.version);
    call.set_context(request_.context.view());
    return call;
  }

  // For a message that has all arrived.
  template <typename Call>
  Call Whole() const {
    auto call = Addressed<Call>();
    call.set_message(piece_);
    return call;
  }

  template <typename Call>
  absl::StatusOr<Call> Hashed(const v1::Key& key) {
    ABSL_ASSIGN_OR_RETURN(const VerifyingKey public_key, ToVerifyingKey(key));
    ABSL_ASSIGN_OR_RETURN(
        MessageHasher hasher,
        MessageHasher::Create(public_key, AsBytes(request_.context.view())));
    ABSL_RETURN_IF_ERROR(Pour([&](ByteView piece) {
      hasher.Update(piece);
      return absl::OkStatus();
    }));
    return HashedRequest<Call>(key.name(), key.version(), hasher.Finish());
  }

  absl::StatusOr<v1::SignResponse> Sign() {
    v1::SignRequest call;
    if (request_.more) {
      ABSL_ASSIGN_OR_RETURN(
          const v1::GetKeyResponse found,
          client_.GetKeyToSignWith(name(), request_.key.version));
      if (!found.signs_mu()) return Upload();
      ABSL_ASSIGN_OR_RETURN(call, Hashed<v1::SignRequest>(found.key()));
    } else {
      call = Whole<v1::SignRequest>();
    }
    call.set_deterministic(request_.deterministic);
    return client_.Sign(call);
  }

  absl::StatusOr<v1::SignResponse> Upload() {
    auto header = Addressed<v1::SignChunkedRequest::Header>();
    header.set_deterministic(request_.deterministic);
    return client_.SignChunked(
        header, [this](Client::Sink sink) { return Pour(sink); });
  }

  absl::StatusOr<CK_RV> Verify() {
    v1::VerifyRequest call;
    if (request_.more) {
      ABSL_ASSIGN_OR_RETURN(const v1::Key key,
                            client_.GetKey(name(), request_.key.version));
      ABSL_ASSIGN_OR_RETURN(call, Hashed<v1::VerifyRequest>(key));
    } else {
      call = Whole<v1::VerifyRequest>();
    }
    call.set_signature(claimed_);
    ABSL_ASSIGN_OR_RETURN(const auto response, client_.Verify(call));
    return response.valid() ? CKR_OK : CKR_SIGNATURE_INVALID;
  }

  Client client_;
  Line line_;
  std::string start_;  // Kept, so that its memory is.
  // These three are from the last packet.
  Request request_;
  std::string_view piece_;
  std::string_view claimed_;  // The signature to verify.
  std::string signature_;     // The one that was made.
};

}  // namespace

absl::Status Relay(const ConnectionOptions& daemon) {
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  const Line control(STDIN_FILENO);
  while (std::optional<Line> line = control.ReceiveLine()) {
    std::thread(Attendant(client, *std::move(line))).detach();
  }
  std::_Exit(0);  // Nobody is waiting for the calls in progress.
}

}  // namespace pqsign::pkcs11
