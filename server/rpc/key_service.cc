#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "common/limits.h"
#include "core/algorithm.h"
#include "policy/permission.h"
#include "pqsign/v1/key_service.grpc.pb.h"
#include "server/access/listing.h"
#include "server/keys/key_info.h"
#include "server/keys/key_manager.h"
#include "server/keys/life_cycle.h"
#include "server/rpc/door.h"
#include "server/rpc/exchange.h"
#include "server/rpc/key_convert.h"
#include "server/rpc/services.h"
#include "server/rpc/unary_call.h"

namespace pqsign {
namespace {

template <typename Request, typename Response>
class KeyCall : public UnaryCall<Request, Response> {
 public:
  KeyCall(const Arrival& arrival, KeyManager& keys)
      : UnaryCall<Request, Response>(arrival), keys_(keys) {}

 protected:
  KeyManager& keys() { return keys_; }

  // Ends the call with a result, which `encode` puts in the response.
  template <typename Result>
  KeyManager::Done<Result> ReplyWith(auto encode) {
    return [this, encode](const absl::StatusOr<Result>& result) {
      if (result.ok()) encode(*result, this->response());
      this->Finish(result.status());
    };
  }

  KeyManager::Done<KeyInfo> ReplyWithKey() {
    return ReplyWith<KeyInfo>([](const KeyInfo& info, Response& response) {
      Encode(info, PublicKeys::kInclude, *response.mutable_key());
    });
  }

 private:
  KeyManager& keys_;
};

template <typename Request, typename Response>
class AddKeyCall final : public KeyCall<Request, Response> {
 public:
  using KeyCall<Request, Response>::KeyCall;

 private:
  absl::Status Start() override {
    ABSL_ASSIGN_OR_RETURN(const KeySpec spec, Decode(this->request()));
    this->keys().Add(this->exchange(), spec, this->ReplyWithKey());
    return absl::OkStatus();
  }
};

class RotateKeyCall final
    : public KeyCall<v1::RotateKeyRequest, v1::RotateKeyResponse> {
 public:
  using KeyCall::KeyCall;

 private:
  absl::Status Start() override {
    ABSL_RETURN_IF_ERROR(CheckKeyName(request().name()));
    keys().Rotate(exchange(), request().name(), request().version(),
                  ReplyWithKey());
    return absl::OkStatus();
  }
};

template <KeyChange kChange, typename Request, typename Response>
class ChangeCall final : public KeyCall<Request, Response> {
 public:
  using KeyCall<Request, Response>::KeyCall;

 private:
  absl::Status Start() override {
    const Request& request = this->request();
    ABSL_RETURN_IF_ERROR(CheckKeyName(request.name()));
    this->keys().Change(
        this->exchange(), request.name(), request.version(), kChange,
        this->template ReplyWith<std::vector<KeyInfo>>(
            [](const std::vector<KeyInfo>& versions, Response& response) {
              for (const KeyInfo& info : versions) {
                Encode(info, PublicKeys::kOmit, *response.add_versions());
              }
            }));
    return absl::OkStatus();
  }
};

class GetWrappingKeyCall final
    : public KeyCall<v1::GetWrappingKeyRequest, v1::GetWrappingKeyResponse> {
 public:
  using KeyCall::KeyCall;

 private:
  absl::Status Start() override {
    keys().GetWrappingKey(exchange(),
                          ReplyWith<std::string>([](auto& key, auto& response) {
                            response.set_public_key(key);
                          }));
    return absl::OkStatus();
  }
};

class GetKeyCall final : public KeyCall<v1::GetKeyRequest, v1::GetKeyResponse> {
 public:
  using KeyCall::KeyCall;

 private:
  absl::Status Start() override {
    const std::string& name = request().name();
    ABSL_RETURN_IF_ERROR(CheckKeyName(name));
    const bool may = exchange().pass().May({Permission::kSignMu, name});
    keys().Get(exchange(), name, request().version(),
               ReplyWith<KeyInfo>([may](const KeyInfo& info, auto& response) {
                 Encode(info, PublicKeys::kInclude, *response.mutable_key());
                 response.set_signs_mu(may && info.algorithm->takes_mu &&
                                       !info.settings.context);
               }));
    return absl::OkStatus();
  }
};

class ListKeysCall final
    : public KeyCall<v1::ListKeysRequest, v1::ListKeysResponse> {
 public:
  using KeyCall::KeyCall;

 private:
  absl::Status Start() override {
    ABSL_ASSIGN_OR_RETURN(auto spec, Decode(request()));
    ABSL_RETURN_IF_ERROR(
        exchange().Admit(spec.limit * Exchange::kBytesPerItem));
    limit_ = spec.limit;
    Read(std::move(spec.after), limit_);
    return absl::OkStatus();
  }

  // Others' keys are passed over a turn at a time, so no other call waits.
  void Read(std::string after, size_t count) {
    keys().List(
        exchange(), std::move(after), count,
        [this](absl::StatusOr<KeyPage> page) {
          if (page.ok() && !KeepVisible(exchange().pass(), limit_, *page)) {
            Read(std::move(page->next_after), kMaxPageSize);
            return;
          }
          const PublicKeys detail = request().omit_public_keys()
                                        ? PublicKeys::kOmit
                                        : PublicKeys::kInclude;
          if (page.ok()) Encode(*page, detail, response());
          Finish(page.status());
        });
  }

  size_t limit_ = 0;
};

class ListKeyVersionsCall final
    : public KeyCall<v1::ListKeyVersionsRequest, v1::ListKeyVersionsResponse> {
 public:
  using KeyCall::KeyCall;

 private:
  absl::Status Start() override {
    ABSL_ASSIGN_OR_RETURN(const auto spec, Decode(request()));
    ABSL_RETURN_IF_ERROR(
        exchange().Admit(spec.limit * Exchange::kBytesPerItem));
    keys().ListVersions(
        exchange(), request().name(), spec.after, spec.limit,
        ReplyWith<KeyPage>([](const KeyPage& page, auto& response) {
          Encode(page, PublicKeys::kInclude, response);
        }));
    return absl::OkStatus();
  }
};

class ListAlgorithmsCall final
    : public KeyCall<v1::ListAlgorithmsRequest, v1::ListAlgorithmsResponse> {
 public:
  using KeyCall::KeyCall;

 private:
  absl::Status Start() override {
    for (const Algorithm& algorithm : Algorithms()) {
      v1::Algorithm& row = *response().add_algorithms();
      Encode(algorithm, row);
      row.set_allowed(keys().Allows(algorithm));
    }
    Finish(absl::OkStatus());
    return absl::OkStatus();
  }
};

using Api = v1::KeyService;

// gRPC has a template for each raw method, and each wraps the next.
template <template <typename> class... Methods>
struct WithAll : Api::Service {};

template <template <typename> class First, template <typename> class... Rest>
struct WithAll<First, Rest...> : First<WithAll<Rest...>> {};

using RawService = WithAll<
    Api::WithRawCallbackMethod_KeyGen,
    Api::WithRawCallbackMethod_GetWrappingKey,
    Api::WithRawCallbackMethod_ImportKey, Api::WithRawCallbackMethod_GetKey,
    Api::WithRawCallbackMethod_ListKeys,
    Api::WithRawCallbackMethod_ListKeyVersions,
    Api::WithRawCallbackMethod_RotateKey, Api::WithRawCallbackMethod_DisableKey,
    Api::WithRawCallbackMethod_EnableKey, Api::WithRawCallbackMethod_DestroyKey,
    Api::WithRawCallbackMethod_CancelDestruction,
    Api::WithRawCallbackMethod_ListAlgorithms>;

class KeyService final : public RawService {
 public:
  KeyService(KeyManager& keys, Admission& admission, Registry& registry)
      : keys_(keys),
        key_gen_("KeyGen", Lane::kUnary, admission, registry),
        get_wrapping_key_("GetWrappingKey", Lane::kUnary, admission, registry),
        import_key_("ImportKey", Lane::kUnary, admission, registry),
        get_key_("GetKey", Lane::kUnary, admission, registry),
        list_keys_("ListKeys", Lane::kBulk, admission, registry),
        list_key_versions_("ListKeyVersions", Lane::kBulk, admission, registry),
        rotate_key_("RotateKey", Lane::kUnary, admission, registry),
        disable_key_("DisableKey", Lane::kUnary, admission, registry),
        enable_key_("EnableKey", Lane::kUnary, admission, registry),
        destroy_key_("DestroyKey", Lane::kUnary, admission, registry),
        cancel_destruction_("CancelDestruction", Lane::kUnary, admission,
                            registry),
        list_algorithms_("ListAlgorithms", Lane::kUnary, admission, registry) {}

  Reactor* KeyGen(Context* context, const Wire* in, Wire* out) override {
    return Serve<AddKeyCall<v1::KeyGenRequest, v1::KeyGenResponse>>(
        {key_gen_, context, in, out});
  }
  Reactor* GetWrappingKey(Context* context, const Wire* in,
                          Wire* out) override {
    return Serve<GetWrappingKeyCall>({get_wrapping_key_, context, in, out});
  }
  Reactor* ImportKey(Context* context, const Wire* in, Wire* out) override {
    return Serve<AddKeyCall<v1::ImportKeyRequest, v1::ImportKeyResponse>>(
        {import_key_, context, in, out});
  }
  Reactor* GetKey(Context* context, const Wire* in, Wire* out) override {
    return Serve<GetKeyCall>({get_key_, context, in, out});
  }
  Reactor* ListKeys(Context* context, const Wire* in, Wire* out) override {
    return Serve<ListKeysCall>({list_keys_, context, in, out});
  }
  Reactor* ListKeyVersions(Context* context, const Wire* in,
                           Wire* out) override {
    return Serve<ListKeyVersionsCall>({list_key_versions_, context, in, out});
  }
  Reactor* RotateKey(Context* context, const Wire* in, Wire* out) override {
    return Serve<RotateKeyCall>({rotate_key_, context, in, out});
  }
  Reactor* DisableKey(Context* context, const Wire* in, Wire* out) override {
    return Serve<ChangeCall<KeyChange::kDisable, v1::DisableKeyRequest,
                            v1::DisableKeyResponse>>(
        {disable_key_, context, in, out});
  }
  Reactor* EnableKey(Context* context, const Wire* in, Wire* out) override {
    return Serve<ChangeCall<KeyChange::kEnable, v1::EnableKeyRequest,
                            v1::EnableKeyResponse>>(
        {enable_key_, context, in, out});
  }
  Reactor* DestroyKey(Context* context, const Wire* in, Wire* out) override {
    return Serve<ChangeCall<KeyChange::kDestroy, v1::DestroyKeyRequest,
                            v1::DestroyKeyResponse>>(
        {destroy_key_, context, in, out});
  }
  Reactor* CancelDestruction(Context* context, const Wire* in,
                             Wire* out) override {
    return Serve<
        ChangeCall<KeyChange::kCancelDestruction, v1::CancelDestructionRequest,
                   v1::CancelDestructionResponse>>(
        {cancel_destruction_, context, in, out});
  }
  Reactor* ListAlgorithms(Context* context, const Wire* in,
                          Wire* out) override {
    return Serve<ListAlgorithmsCall>({list_algorithms_, context, in, out});
  }

 private:
  template <typename Call>
  Reactor* Serve(const Arrival& arrival) {
    return (new Call(arrival, keys_))->Run();
  }

  KeyManager& keys_;
  const Door key_gen_;
  const Door get_wrapping_key_;
  const Door import_key_;
  const Door get_key_;
  const Door list_keys_;
  const Door list_key_versions_;
  const Door rotate_key_;
  const Door disable_key_;
  const Door enable_key_;
  const Door destroy_key_;
  const Door cancel_destruction_;
  const Door list_algorithms_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewKeyService(KeyManager& keys,
                                             Admission& admission,
                                             Registry& registry) {
  return std::make_unique<KeyService>(keys, admission, registry);
}

}  // namespace pqsign
