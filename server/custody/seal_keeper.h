// Sealing, unsealing, and the changes that take the seal's secret.

#ifndef PQSIGN_SERVER_CUSTODY_SEAL_KEEPER_H_
#define PQSIGN_SERVER_CUSTODY_SEAL_KEEPER_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "formats/shamir.h"
#include "server/custody/seal_state.h"
#include "server/custody/transport_key.h"
#include "server/keys/data_folder.h"
#include "server/keys/root_key.h"
#include "server/keys/seal.h"
#include "server/keys/seal_info.h"
#include "server/keys/seal_record.h"
#include "server/memory/block_pool.h"
#include "server/memory/locked_memory.h"

namespace pqsign {

// For one LockedThread. Each key is in an envelope to `transport`, and a wrong
// one is PermissionDenied.
class SealKeeper {
 public:
  SealKeeper(DataFolder& folder, TransportKey& transport, LockedMemory& memory);

  absl::StatusOr<SealState> Describe();

  absl::Status Unseal(std::string_view seal_key);

  // Keeps the share in the arena. Once there are enough, it unseals or fails,
  // and forgets them all.
  absl::Status AddShare(const ShareSpec& share);

  // It also forgets the shares given so far, and the transport key.
  absl::Status SealAllReplicas();

  // Another replica's. If this one is sealed, it forgets only the shares.
  void ObeySealing();

  // Each is one transaction.
  absl::Status Change(std::string_view seal_key, const SealInfo& seal,
                      std::string_view new_seal_key);
  absl::Status SetRecoveryKey(std::string_view seal_key,
                              std::string_view public_key);

  // Returns the record, if `seal_key` opens it to the root key in use. It needs
  // a Hold and, unlike the rest, may be called on any LockedThread.
  absl::StatusOr<SealRecord> Authorize(std::string_view seal_key);

 private:
  void Seal();
  absl::Status UnsealWith(SealingKey seal_key);

  // Forgets the shares given so far, if another replica has changed the seal.
  absl::StatusOr<SealRecord> CurrentSeal();

  std::span<shamir::Point> Points(size_t count) const;
  void ForgetShares();

  DataFolder& folder_;
  RootKey& root_;
  TransportKey& transport_;
  BlockPool::Block share_slot_;
  size_t shares_given_ = 0;
  std::string shares_seal_id_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_CUSTODY_SEAL_KEEPER_H_
