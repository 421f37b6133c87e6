// What the custodian is asked, and what it answers. Each secret is in an
// envelope to the daemon's transport key. The requests borrow their bytes.

#ifndef PQSIGN_SERVER_CUSTODY_SEAL_STATE_H_
#define PQSIGN_SERVER_CUSTODY_SEAL_STATE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "server/keys/seal_info.h"

namespace pqsign {

struct SealState {
  bool sealed = true;
  SealInfo seal;
  std::vector<uint32_t> shares_given;
  std::string transport_key;
  // Known only while unsealed. The first is also empty if none is set.
  std::string recovery_key_id;
  std::string backup_signer;
};

struct ShareSpec {
  std::string_view seal_id;
  uint32_t number = 0;
  std::string_view value;
};

struct RestoreSpec {
  std::string_view recovery_key;
  std::string_view signer;    // A fingerprint.
  std::string_view seal_key;  // May be empty, if the store is.
};

// Counts of key versions.
struct BackupSummary {
  int64_t saved = 0;
  int64_t damaged = 0;
  std::string first_damaged;  // A printable name.
};

struct RestoreSummary {
  int64_t restored = 0;
  int64_t kept = 0;
  int64_t made_at = 0;  // In Unix seconds.
};

struct BackupPiece {
  std::string bytes;
  bool last = false;
  BackupSummary summary;  // So far.
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_CUSTODY_SEAL_STATE_H_
