// The way in for calls about the seal and backups. It does their work on two
// locked threads, so that sealing never waits behind a backup.

#ifndef PQSIGN_SERVER_CUSTODY_CUSTODIAN_H_
#define PQSIGN_SERVER_CUSTODY_CUSTODIAN_H_

#include <memory>
#include <string_view>

#include "absl/functional/any_invocable.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/custody/seal_state.h"
#include "server/keys/seal_info.h"
#include "server/queue/caller.h"
#include "server/system/observer.h"

namespace pqsign {

class BackupWriter;
class Keyring;
class LockedMemory;
class Registry;
class Restorer;

// Each method that takes `done` returns at once, and calls it exactly once, on
// another thread. The caller and whatever is borrowed must live until then.
// seal_service.proto says what each does. Thread-safe.
class Custodian {
 public:
  template <typename Result>
  using Done = absl::AnyInvocable<void(absl::StatusOr<Result>)>;
  using Stepped = absl::AnyInvocable<void(absl::Status)>;

  Custodian(Keyring& keyring, LockedMemory& memory, Registry& registry,
            absl::Duration destroy_delay);

  // Finishes what is queued.
  ~Custodian();

  bool sealed() const;

  // Told whenever the daemon is sealed or unsealed.
  Observer& observer() { return observer_; }

  // For when another replica was told to seal. It waits until that is done.
  // `order_stands` is asked after any unsealing in progress, which overrides
  // it.
  void SealThisReplicaIf(absl::FunctionRef<bool()> order_stands);

  void Describe(const Caller& caller, Done<SealState> done);
  void Unseal(const Caller& caller, std::string_view seal_key,
              Done<SealState> done);
  void AddShare(const Caller& caller, const ShareSpec& share,
                Done<SealState> done);
  void Seal(const Caller& caller, Done<SealState> done);
  void ChangeSeal(const Caller& caller, std::string_view seal_key,
                  SealInfo seal, std::string_view new_seal_key,
                  Done<SealState> done);
  void SetRecoveryKey(const Caller& caller, std::string_view seal_key,
                      std::string_view public_key, Done<SealState> done);

  // A backup or a restore takes one step at a time, and none after a failure.
  std::shared_ptr<BackupWriter> NewBackup();
  void NextPiece(const Caller& caller, BackupWriter& backup,
                 Done<BackupPiece> done);

  std::shared_ptr<Restorer> NewRestore();
  void StartRestore(const Caller& caller, Restorer& restore,
                    const RestoreSpec& spec, Stepped done);
  void AddPiece(const Caller& caller, Restorer& restore, std::string_view piece,
                Stepped done);
  void FinishRestore(const Caller& caller, Restorer& restore,
                     Done<RestoreSummary> done);

 private:
  struct Parts;

  // Makes a change on the seal's thread, and describes the outcome.
  void Apply(const Caller& caller, absl::AnyInvocable<absl::Status()> change,
             Done<SealState> done);

  const absl::Duration destroy_delay_;
  Observer observer_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_CUSTODY_CUSTODIAN_H_
