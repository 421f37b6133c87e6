#include "server/custody/custodian.h"

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/notification.h"
#include "absl/time/time.h"
#include "server/custody/backup_writer.h"
#include "server/custody/restorer.h"
#include "server/custody/seal_keeper.h"
#include "server/custody/seal_state.h"
#include "server/custody/transport_key.h"
#include "server/keys/keyring.h"
#include "server/memory/locked_memory.h"
#include "server/memory/locked_thread.h"
#include "server/metrics/registry.h"
#include "server/queue/caller.h"
#include "server/queue/fair_queue.h"

namespace pqsign {
namespace {

// A locked thread, and the jobs that wait for it.
class Desk {
 public:
  Desk(LockedMemory& memory, const char* name)
      : thread_(memory, name, [this] {
          for (std::vector<Job> turn; jobs_.Take(turn);) turn.front()();
        }) {}
  ~Desk() { jobs_.Close(); }

  // Gives `done` the result of `work`, unless the caller has left by then.
  void Post(const Caller& caller, auto work, auto done) {
    jobs_.Push(caller.flow(), [&caller, work = std::move(work),
                               done = std::move(done)]() mutable {
      const absl::Status waiting = caller.StillWaiting();
      done(waiting.ok() ? work() : waiting);
    });
  }

  void Await(auto work) {
    absl::Notification done;
    jobs_.Push(Flow{}, [&] {
      work();
      done.Notify();
    });
    done.WaitForNotification();
  }

 private:
  using Job = absl::AnyInvocable<void()>;

  FairQueue<Job> jobs_{1};
  LockedThread thread_;
};

}  // namespace

struct Custodian::Parts {
  Parts(Keyring& keyring, LockedMemory& memory)
      : keyring(keyring),
        transport(memory),
        keeper(keyring.folder(), transport, memory),
        seal_desk(memory, "seal"),
        backup_desk(memory, "backup") {}

  Keyring& keyring;
  TransportKey transport;
  SealKeeper keeper;
  Desk seal_desk;
  Desk backup_desk;
};

Custodian::Custodian(Keyring& keyring, LockedMemory& memory, Registry& registry,
                     absl::Duration destroy_delay)
    : destroy_delay_(destroy_delay),
      parts_(std::make_unique<Parts>(keyring, memory)) {
  registry.Gauge({"pqsign_sealed", "1 while the daemon is sealed."}, {},
                 [this] { return sealed(); });
  keyring.folder().root().Watch([this](bool) { observer_.Notify(); });
}

Custodian::~Custodian() = default;

bool Custodian::sealed() const {
  return parts_->keyring.folder().root().sealed();
}

void Custodian::SealThisReplicaIf(absl::FunctionRef<bool()> order_stands) {
  parts_->seal_desk.Await([&] {
    if (order_stands()) parts_->keeper.ObeySealing();
  });
}

void Custodian::Describe(const Caller& caller, Done<SealState> done) {
  Apply(caller, absl::OkStatus, std::move(done));
}

void Custodian::Unseal(const Caller& caller, std::string_view seal_key,
                       Done<SealState> done) {
  auto change = [this, seal_key] { return parts_->keeper.Unseal(seal_key); };
  Apply(caller, change, std::move(done));
}

void Custodian::AddShare(const Caller& caller, const ShareSpec& share,
                         Done<SealState> done) {
  auto change = [this, share] { return parts_->keeper.AddShare(share); };
  Apply(caller, change, std::move(done));
}

void Custodian::Seal(const Caller& caller, Done<SealState> done) {
  auto change = [this] { return parts_->keeper.SealAllReplicas(); };
  Apply(caller, change, std::move(done));
}

void Custodian::ChangeSeal(const Caller& caller, std::string_view seal_key,
                           SealInfo seal, std::string_view new_seal_key,
                           Done<SealState> done) {
  auto change = [this, seal_key, seal = std::move(seal), new_seal_key] {
    return parts_->keeper.Change(seal_key, seal, new_seal_key);
  };
  Apply(caller, std::move(change), std::move(done));
}

void Custodian::SetRecoveryKey(const Caller& caller, std::string_view seal_key,
                               std::string_view public_key,
                               Done<SealState> done) {
  auto change = [this, seal_key, public_key] {
    return parts_->keeper.SetRecoveryKey(seal_key, public_key);
  };
  Apply(caller, change, std::move(done));
}

std::shared_ptr<BackupWriter> Custodian::NewBackup() {
  return std::make_shared<BackupWriter>(parts_->keyring.folder());
}

void Custodian::NextPiece(const Caller& caller, BackupWriter& backup,
                          Done<BackupPiece> done) {
  auto step = [&backup] { return backup.Next(); };
  parts_->backup_desk.Post(caller, step, std::move(done));
}

std::shared_ptr<Restorer> Custodian::NewRestore() {
  return std::make_shared<Restorer>(parts_->keyring.folder(), parts_->transport,
                                    destroy_delay_);
}

void Custodian::StartRestore(const Caller& caller, Restorer& restore,
                             const RestoreSpec& spec, Stepped done) {
  auto step = [this, &restore, spec] {
    return restore.Start(spec, parts_->keeper);
  };
  parts_->backup_desk.Post(caller, step, std::move(done));
}

void Custodian::AddPiece(const Caller& caller, Restorer& restore,
                         std::string_view piece, Stepped done) {
  auto step = [&restore, piece] { return restore.Append(piece); };
  parts_->backup_desk.Post(caller, step, std::move(done));
}

void Custodian::FinishRestore(const Caller& caller, Restorer& restore,
                              Done<RestoreSummary> done) {
  auto step = [this, &restore] {
    absl::StatusOr<RestoreSummary> summary = restore.Finish();
    if (summary.ok()) parts_->keyring.ForgetAll();  // Some may be outdated.
    return summary;
  };
  parts_->backup_desk.Post(caller, step, std::move(done));
}

void Custodian::Apply(const Caller& caller,
                      absl::AnyInvocable<absl::Status()> change,
                      Done<SealState> done) {
  auto work = [this, change = std::move(
                         change)]() mutable -> absl::StatusOr<SealState> {
    ABSL_RETURN_IF_ERROR(change());
    return parts_->keeper.Describe();
  };
  parts_->seal_desk.Post(caller, std::move(work), std::move(done));
}

}  // namespace pqsign
