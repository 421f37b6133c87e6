// Takes in a backup, and adds to the store what that lacks: all of it or none.

#ifndef PQSIGN_SERVER_CUSTODY_RESTORER_H_
#define PQSIGN_SERVER_CUSTODY_RESTORER_H_

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "formats/custody.h"
#include "server/custody/backup_reader.h"
#include "server/custody/seal_keeper.h"
#include "server/custody/seal_state.h"
#include "server/custody/transport_key.h"
#include "server/keys/data_folder.h"
#include "server/system/files.h"

namespace pqsign {

// The upload waits in a nameless file, so that a slow caller holds no lock, and
// nothing is decrypted before the signature has been checked. The methods run
// in this order, on a LockedThread, until one fails.
class Restorer {
 public:
  Restorer(DataFolder& folder, TransportKey& transport,
           absl::Duration destroy_delay)
      : folder_(folder), transport_(transport), destroy_delay_(destroy_delay) {}

  absl::Status Start(const RestoreSpec& spec, SealKeeper& keeper);
  absl::Status Append(std::string_view piece);
  absl::StatusOr<RestoreSummary> Finish();

 private:
  absl::Status CheckMayAdd();
  absl::Status OpenBackupKey(const BackupHeader& header,
                             CustodySecret backup_key);

  DataFolder& folder_;
  TransportKey& transport_;
  const absl::Duration destroy_delay_;
  std::string recovery_key_;  // Still in its envelope.
  std::string signer_;
  bool authorized_ = false;
  ScratchFile upload_ = {nullptr, nullptr};
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_CUSTODY_RESTORER_H_
