#include "server/rpc/seal_service.h"

#include <memory>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "pqsign/v1/seal_service.grpc.pb.h"
#include "server/custody/custodian.h"
#include "server/custody/seal_state.h"
#include "server/rpc/backup_streams.h"
#include "server/rpc/door.h"
#include "server/rpc/unary_call.h"

namespace pqsign {
namespace {

using Done = Custodian::Done<SealState>;

void Encode(const SealState& state, v1::SealStatus& out) {
  out.set_sealed(state.sealed);
  v1::SealSettings& settings = *out.mutable_settings();
  settings.set_kind(state.seal.kind);
  settings.set_id(state.seal.id);
  settings.set_threshold(state.seal.threshold);
  settings.set_shares(state.seal.shares);
  out.mutable_shares_given()->Assign(state.shares_given.begin(),
                                     state.shares_given.end());
  out.set_transport_key(state.transport_key);
  out.set_recovery_key_id(state.recovery_key_id);
  out.set_backup_signer(state.backup_signer);
}

void Ask(Custodian& custodian, const Caller& caller, const v1::GetSealRequest&,
         Done done) {
  custodian.Describe(caller, std::move(done));
}

void Ask(Custodian& custodian, const Caller& caller, const v1::SealRequest&,
         Done done) {
  custodian.Seal(caller, std::move(done));
}

void Ask(Custodian& custodian, const Caller& caller,
         const v1::UnsealRequest& request, Done done) {
  if (request.has_share()) {
    const v1::UnsealRequest::Share& share = request.share();
    custodian.AddShare(caller, {share.seal_id(), share.number(), share.value()},
                       std::move(done));
  } else {
    custodian.Unseal(caller, request.seal_key(), std::move(done));
  }
}

void Ask(Custodian& custodian, const Caller& caller,
         const v1::ChangeSealRequest& request, Done done) {
  const v1::SealSettings& seal = request.settings();
  custodian.ChangeSeal(
      caller, request.seal_key(),
      {seal.kind(), seal.id(), seal.threshold(), seal.shares()},
      request.new_seal_key(), std::move(done));
}

void Ask(Custodian& custodian, const Caller& caller,
         const v1::SetRecoveryKeyRequest& request, Done done) {
  custodian.SetRecoveryKey(caller, request.seal_key(),
                           request.recovery_public_key(), std::move(done));
}

template <typename Request, typename Response>
class SealCall final : public UnaryCall<Request, Response> {
 public:
  SealCall(const Arrival& arrival, Custodian& custodian)
      : UnaryCall<Request, Response>(arrival), custodian_(custodian) {}

 private:
  absl::Status Start() override {
    Ask(custodian_, this->exchange(), this->request(),
        [this](const absl::StatusOr<SealState>& state) {
          if (state.ok()) Encode(*state, *this->response().mutable_status());
          this->Finish(state.status());
        });
    return absl::OkStatus();
  }

  Custodian& custodian_;
};

using Api = v1::SealService;
using RawService =
    Api::WithRawCallbackMethod_GetSeal<Api::WithRawCallbackMethod_Unseal<
        Api::WithRawCallbackMethod_Seal<Api::WithRawCallbackMethod_ChangeSeal<
            Api::WithRawCallbackMethod_SetRecoveryKey<
                Api::WithRawCallbackMethod_Backup<
                    Api::WithRawCallbackMethod_Restore<Api::Service>>>>>>>;

class SealService final : public RawService {
 public:
  SealService(Custodian& custodian, Admission& admission, Registry& registry)
      : custodian_(custodian),
        get_seal_("GetSeal", Lane::kUnary, admission, registry),
        unseal_("Unseal", Lane::kUnary, admission, registry),
        seal_("Seal", Lane::kUnary, admission, registry),
        change_seal_("ChangeSeal", Lane::kUnary, admission, registry),
        set_recovery_key_("SetRecoveryKey", Lane::kUnary, admission, registry),
        backup_("Backup", Lane::kBulk, admission, registry),
        restore_("Restore", Lane::kBulk, admission, registry) {}

  Reactor* GetSeal(Context* context, const Wire* in, Wire* out) override {
    return Run<v1::GetSealRequest, v1::GetSealResponse>(
        {get_seal_, context, in, out});
  }
  Reactor* Unseal(Context* context, const Wire* in, Wire* out) override {
    return Run<v1::UnsealRequest, v1::UnsealResponse>(
        {unseal_, context, in, out});
  }
  Reactor* Seal(Context* context, const Wire* in, Wire* out) override {
    return Run<v1::SealRequest, v1::SealResponse>({seal_, context, in, out});
  }
  Reactor* ChangeSeal(Context* context, const Wire* in, Wire* out) override {
    return Run<v1::ChangeSealRequest, v1::ChangeSealResponse>(
        {change_seal_, context, in, out});
  }
  Reactor* SetRecoveryKey(Context* context, const Wire* in,
                          Wire* out) override {
    return Run<v1::SetRecoveryKeyRequest, v1::SetRecoveryKeyResponse>(
        {set_recovery_key_, context, in, out});
  }
  grpc::ServerWriteReactor<Wire>* Backup(Context* context,
                                         const Wire* /*empty*/) override {
    return StartBackup(backup_, context, custodian_);
  }
  grpc::ServerReadReactor<Wire>* Restore(Context* context, Wire* out) override {
    return StartRestore(restore_, context, *out, custodian_);
  }

 private:
  template <typename Request, typename Response>
  Reactor* Run(const Arrival& arrival) {
    return (new SealCall<Request, Response>(arrival, custodian_))->Run();
  }

  Custodian& custodian_;
  const Door get_seal_;
  const Door unseal_;
  const Door seal_;
  const Door change_seal_;
  const Door set_recovery_key_;
  const Door backup_;
  const Door restore_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewSealService(Custodian& custodian,
                                              Admission& admission,
                                              Registry& registry) {
  return std::make_unique<SealService>(custodian, admission, registry);
}

}  // namespace pqsign
