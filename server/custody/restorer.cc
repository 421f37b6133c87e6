#include "server/custody/restorer.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "core/bytes.h"
#include "core/kem.h"
#include "formats/custody.h"
#include "formats/envelope.h"
#include "server/custody/backup_format.h"
#include "server/custody/backup_reader.h"
#include "server/keys/life_cycle.h"
#include "server/keys/record.h"
#include "server/keys/root_key.h"
#include "server/keys/seal.h"
#include "server/keys/store.h"
#include "server/memory/stack_secret.h"
#include "server/system/files.h"

namespace pqsign {
namespace {

// The destruction may have been cancelled since the backup was made, so there
// must be time to cancel it again.
int64_t PutOffDestruction(const KeyRecord& record, absl::Time earliest) {
  const std::optional<KeyState> state = ToKeyState(record.state);
  return state && IsScheduled(*state)
             ? std::max(record.destroy_at, absl::ToUnixNanos(earliest))
             : record.destroy_at;
}

// Gives the chunk's records, sealed under `root_key`.
absl::StatusOr<std::vector<KeyRecord>> OpenChunk(
    std::string_view sealed, int64_t number, SealingKey backup_key,
    SealingKey root_key, absl::Time earliest_destruction) {
  std::string buffer(sealed.size(), '\0');  // Its secrets are still sealed.
  const std::optional<ByteView> chunk =
      Unseal(backup_key, ChunkData(number), sealed, AsMutableBytes(buffer));
  if (!chunk) return DamagedBackup("a chunk fails authentication");
  std::vector<KeyRecord> records;
  for (std::string_view rest = AsText(*chunk); !rest.empty();) {
    KeyRecord& record = records.emplace_back();
    if (!record.TakeFrom(rest) ||
        !Reseal(backup_key, root_key,
                PutOffDestruction(record, earliest_destruction), record)) {
      return DamagedBackup("a record fails authentication");
    }
  }
  return records;
}

}  // namespace

absl::Status Restorer::Start(const RestoreSpec& spec, SealKeeper& keeper) {
  ABSL_ASSIGN_OR_RETURN(const RootKey::Hold hold, folder_.root().Use());
  if (spec.signer.size() != kFingerprintSize) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the signer's fingerprint must have ", kFingerprintSize, " bytes"));
  }
  if (!spec.seal_key.empty()) {
    ABSL_RETURN_IF_ERROR(keeper.Authorize(spec.seal_key).status());
    authorized_ = true;
  }
  ABSL_RETURN_IF_ERROR(CheckMayAdd());
  recovery_key_ = spec.recovery_key;
  signer_ = spec.signer;
  ABSL_ASSIGN_OR_RETURN(upload_, CreateScratchFile(folder_.path()));
  return absl::OkStatus();
}

absl::Status Restorer::Append(std::string_view piece) {
  ABSL_RETURN_IF_ERROR(folder_.root().CheckUnsealed());
  if (std::fwrite(piece.data(), 1, piece.size(), upload_.get()) !=
          piece.size() ||
      std::fflush(upload_.get()) != 0) {
    return absl::ErrnoToStatus(errno, "cannot keep the uploaded backup");
  }
  return absl::OkStatus();
}

absl::StatusOr<RestoreSummary> Restorer::Finish() {
  ABSL_ASSIGN_OR_RETURN(const RootKey::Hold root, folder_.root().Use());
  ABSL_ASSIGN_OR_RETURN(const BackupHeader header,
                        CheckBackup(upload_.get(), signer_,
                                    [&] { return root->CheckUnsealed(); }));
  StackSecret<kSealingKeySize> backup_key;
  ABSL_RETURN_IF_ERROR(OpenBackupKey(header, backup_key.bytes()));

  RestoreSummary summary = {.made_at = header.made_at};
  const auto merge_all = [&](Store::Merger merge) -> absl::Status {
    ABSL_RETURN_IF_ERROR(CheckMayAdd());  // Now that no key can be added.
    for (int64_t number = 0; number < header.chunks; ++number) {
      ABSL_RETURN_IF_ERROR(root->CheckUnsealed());
      ABSL_ASSIGN_OR_RETURN(const std::string sealed, ReadChunk(upload_.get()));
      ABSL_ASSIGN_OR_RETURN(
          const std::vector<KeyRecord> records,
          OpenChunk(sealed, number, backup_key.bytes(), root->key(),
                    folder_.store().Now() + destroy_delay_));
      ABSL_ASSIGN_OR_RETURN(const int64_t added, merge(records));
      summary.restored += added;
      summary.kept += std::ssize(records) - added;
    }
    return absl::OkStatus();
  };
  ABSL_RETURN_IF_ERROR(folder_.store().Merge(merge_all));
  return summary;
}

// Whoever restores chooses the signer. Without this check, they could forge a
// backup that gives a key in use a new version, whose secret they know.
absl::Status Restorer::CheckMayAdd() {
  if (authorized_) return absl::OkStatus();
  ABSL_ASSIGN_OR_RETURN(const std::vector<KeyRecord> first,
                        folder_.store().ListAll("", 0, 1));
  if (first.empty()) return absl::OkStatus();
  return absl::FailedPreconditionError(
      "this store holds keys already, so restoring into it takes its seal's "
      "secret too");
}

absl::Status Restorer::OpenBackupKey(const BackupHeader& header,
                                     CustodySecret backup_key) {
  StackSecret<kCustodySecretSize> seed;
  ABSL_RETURN_IF_ERROR(
      transport_.Open(kRecoveryKeyLabel, recovery_key_, seed.bytes()));
  StackSecret<DecapsulationKey::kStorageSize> storage;
  ABSL_ASSIGN_OR_RETURN(
      const DecapsulationKey key,
      DecapsulationKey::FromSeed(CustodyKem(), seed.bytes(), storage.bytes()));
  if (OpenEnvelope(key, kBackupLabel, header.backup_key, backup_key)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(absl::StrCat(
      "the shares do not open this backup: it takes those of the recovery key ",
      absl::BytesToHexString(header.recovery_key_id)));
}

}  // namespace pqsign
