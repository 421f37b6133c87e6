#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "core/algorithm.h"
#include "common/limits.h"
#include "core/bytes.h"
#include "core/secret.h"
#include "pqsign/v1/key_service.grpc.pb.h"
#include "server/access/listing.h"
#include "server/keys/key_info.h"
#include "server/keys/key_manager.h"
#include "server/rpc/convert.h"
#include "server/rpc/door.h"
#include "server/rpc/exchange.h"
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

  KeyManager::Done<KeyInfo> ReplyWithKey() {
    return [this](const absl::StatusOr<KeyInfo>& info) {
      if (info.ok()) Encode(*info, *this->response().mutable_key());
      this->Finish(info.status());
    };
  }

 private:
  KeyManager& keys_;
};

template <typename Request, typename Response>
class AddKeyCall : public KeyCall<Request, Response> {
 public:
  using KeyCall<Request, Response>::KeyCall;

 private:
  absl::Status Start() override {
    ABSL_ASSIGN_OR_RETURN(const KeySpec spec, Decode(this->request()));
    this->keys().Add(this->exchange(), spec, this->ReplyWithKey());
    return absl::OkStatus();
  }
};

using KeyGenCall = AddKeyCall<v1::KeyGenRequest, v1::KeyGenResponse>;

class ImportKeyCall final
    : public AddKeyCall<v1::ImportKeyRequest, v1::ImportKeyResponse> {
 public:
  using AddKeyCall::AddKeyCall;

  // This copy is ours to wipe. Those in gRPC's buffers are out of reach.
  ~ImportKeyCall() override {
    Wipe(AsMutableBytes(*request().mutable_seed()));
    Wipe(AsMutableBytes(*request().mutable_private_key()));
  }
};

class GetKeyCall final : public KeyCall<v1::GetKeyRequest, v1::GetKeyResponse> {
 public:
  using KeyCall::KeyCall;

 private:
  absl::Status Start() override {
    ABSL_RETURN_IF_ERROR(CheckKeyName(request().name()));
    keys().Get(exchange(), request().name(), request().version(),
               ReplyWithKey());
    return absl::OkStatus();
  }
};

class ListKeysCall final
    : public KeyCall<v1::ListKeysRequest, v1::ListKeysResponse> {
 public:
  using KeyCall::KeyCall;

 private:
  absl::Status Start() override {
    ABSL_ASSIGN_OR_RETURN(PageSpec spec, Decode(request()));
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
          if (page.ok()) Encode(*page, response());
          Finish(page.status());
        });
  }

  size_t limit_ = 0;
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
using RawService =
    Api::WithRawCallbackMethod_KeyGen<Api::WithRawCallbackMethod_ImportKey<
        Api::WithRawCallbackMethod_GetKey<Api::WithRawCallbackMethod_ListKeys<
            Api::WithRawCallbackMethod_ListAlgorithms<Api::Service>>>>>;

class KeyService final : public RawService {
 public:
  KeyService(KeyManager& keys, Admission& admission, Registry& registry)
      : keys_(keys),
        key_gen_("KeyGen", Lane::kUnary, admission, registry),
        import_key_("ImportKey", Lane::kUnary, admission, registry),
        get_key_("GetKey", Lane::kUnary, admission, registry),
        list_keys_("ListKeys", Lane::kBulk, admission, registry),
        list_algorithms_("ListAlgorithms", Lane::kUnary, admission, registry) {}

  Reactor* KeyGen(Context* context, const Wire* in, Wire* out) override {
    return (new KeyGenCall({key_gen_, context, in, out}, keys_))->Run();
  }
  Reactor* ImportKey(Context* context, const Wire* in, Wire* out) override {
    return (new ImportKeyCall({import_key_, context, in, out}, keys_))->Run();
  }
  Reactor* GetKey(Context* context, const Wire* in, Wire* out) override {
    return (new GetKeyCall({get_key_, context, in, out}, keys_))->Run();
  }
  Reactor* ListKeys(Context* context, const Wire* in, Wire* out) override {
    return (new ListKeysCall({list_keys_, context, in, out}, keys_))->Run();
  }
  Reactor* ListAlgorithms(Context* context, const Wire* in,
                          Wire* out) override {
    return (new ListAlgorithmsCall({list_algorithms_, context, in, out}, keys_))
        ->Run();
  }

 private:
  KeyManager& keys_;
  const Door key_gen_;
  const Door import_key_;
  const Door get_key_;
  const Door list_keys_;
  const Door list_algorithms_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewKeyService(KeyManager& keys,
                                             Admission& admission,
                                             Registry& registry) {
  return std::make_unique<KeyService>(keys, admission, registry);
}

}  // namespace pqsign
