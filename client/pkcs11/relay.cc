#include "client/pkcs11/relay.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <future>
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
#include "client/pkcs11/known_keys.h"
#include "client/pkcs11/wire.h"
#include "client/program.h"
#include "core/algorithm.h"
#include "core/message_hasher.h"
#include "core/signature.h"
#include "formats/public_key.h"

namespace pqsign::pkcs11 {
namespace {

// Every message is hashed here, to check the daemon's answer. Up to this size,
// it costs little that the daemon then hashes it again.
constexpr size_t kLargestShort = size_t{16} << 10;

// A message that the daemon must see is uploaded if it is longer than this.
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
  Attendant(Client client, KnownKeys& keys, Line line)
      : client_(std::move(client)), keys_(keys), line_(std::move(line)) {}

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
    switch (request_.verb) {
      case Verb::kFindAll:
        return FindAll();
      case Verb::kFind:
        return Find();
      case Verb::kGenerate:
        return Generate();
      case Verb::kSign:
        return Sign();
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
                      .fingerprint = FingerprintOf(key),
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

  absl::StatusOr<MessageHasher> NewHasher(const KnownKey& key) const {
    return MessageHasher::Create(key.public_key,
                                 AsBytes(request_.context.view()));
  }

  template <typename Call>
  absl::StatusOr<Call> Hashed(MessageHasher& hasher) {
    ABSL_RETURN_IF_ERROR(Pour([&](ByteView piece) {
      hasher.Update(piece);
      return absl::OkStatus();
    }));
    return HashedRequest<Call>(name(), request_.key.version, hasher.Finish());
  }

  // The daemon's answer does not fit the handle's public key.
  absl::Status Disagreement() {
    keys_.Forget(request_.key);
    ABSL_RETURN_IF_ERROR(keys_.Get(request_.key).status());
    return absl::InternalError("the daemon's answer does not fit its own key");
  }

  // Checking each signature leaves no moment at which the key could change
  // unseen, and takes no call.
  absl::StatusOr<CK_RV> Sign() {
    ABSL_ASSIGN_OR_RETURN(const KnownKey key, keys_.Get(request_.key));
    ABSL_ASSIGN_OR_RETURN(MessageHasher hasher, NewHasher(key));
    const bool is_short = !request_.more && piece_.size() <= kLargestShort;
    const absl::StatusOr<v1::SignResponse> response =
        is_short || !key.signs_mu ? SignMessage(hasher) : SignMu(hasher);
    // The rules may no longer allow mu.
    if (absl::IsPermissionDenied(response.status())) keys_.Forget(request_.key);
    ABSL_RETURN_IF_ERROR(response.status());
    if (!pqsign::Verify(key.public_key, hasher.Finish(),
                        AsBytes(response->signature()))) {
      return Disagreement();
    }
    signature_ = response->signature();
    return CKR_OK;
  }

  // These three feed `hasher` the whole message.
  absl::StatusOr<v1::SignResponse> SignMu(MessageHasher& hasher) {
    ABSL_ASSIGN_OR_RETURN(auto call, Hashed<v1::SignRequest>(hasher));
    call.set_deterministic(request_.deterministic);
    return client_.Sign(call);
  }

  absl::StatusOr<v1::SignResponse> SignMessage(MessageHasher& hasher) {
    if (request_.more) {
      ABSL_RETURN_IF_ERROR(Gather());
    }
    if (request_.more) return Upload(hasher);
    auto call = Addressed<v1::SignRequest>();
    call.set_message(piece_);
    call.set_deterministic(request_.deterministic);
    // A long one is hashed while the daemon does the same.
    std::future<void> hashing =
        std::async(piece_.size() > kLargestShort ? std::launch::async
                                                 : std::launch::deferred,
                   [&] { hasher.Update(AsBytes(piece_)); });
    absl::StatusOr<v1::SignResponse> response = client_.Sign(call);
    hashing.get();
    return response;
  }

  absl::StatusOr<v1::SignResponse> Upload(MessageHasher& hasher) {
    auto header = Addressed<v1::SignChunkedRequest::Header>();
    header.set_deterministic(request_.deterministic);
    return client_.SignChunked(header, [&](Client::Sink sink) {
      return Pour([&](ByteView piece) {
        absl::Status sent = sink(piece);
        hasher.Update(piece);
        return sent;
      });
    });
  }

  // The daemon is asked too, as its rules and the version's state apply.
  absl::StatusOr<CK_RV> Verify() {
    ABSL_ASSIGN_OR_RETURN(const KnownKey key, keys_.Get(request_.key));
    ABSL_ASSIGN_OR_RETURN(MessageHasher hasher, NewHasher(key));
    ABSL_ASSIGN_OR_RETURN(auto call, Hashed<v1::VerifyRequest>(hasher));
    call.set_signature(claimed_);
    ABSL_ASSIGN_OR_RETURN(const auto response, client_.Verify(call));
    if (response.valid() !=
        pqsign::Verify(key.public_key, hasher.Finish(), AsBytes(claimed_))) {
      return Disagreement();
    }
    return response.valid() ? CKR_OK : CKR_SIGNATURE_INVALID;
  }

  Client client_;
  KnownKeys& keys_;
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
  KnownKeys keys(client);
  const Line control(STDIN_FILENO);
  while (std::optional<Line> line = control.ReceiveLine()) {
    std::thread(Attendant(client, keys, *std::move(line))).detach();
  }
  std::_Exit(0);  // Nobody is waiting for the calls in progress.
}

}  // namespace pqsign::pkcs11
