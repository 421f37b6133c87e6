#include "client/cli/backup.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <string>
#include <system_error>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "client/cli/seal.h"
#include "client/cli/secrets.h"
#include "client/client.h"
#include "client/files.h"
#include "common/input_file.h"
#include "core/bytes.h"
#include "core/kem.h"
#include "core/secret.h"
#include "formats/custody.h"
#include "formats/envelope.h"
#include "formats/share.h"

namespace pqsign {
namespace {

absl::StatusOr<std::string> PublicKeyOf(CustodySecret recovery_key) {
  std::array<uint8_t, DecapsulationKey::kStorageSize> storage;
  ABSL_ASSIGN_OR_RETURN(
      const DecapsulationKey key,
      DecapsulationKey::FromSeed(CustodyKem(), recovery_key, storage));
  return std::string(AsText(key.encapsulation_key().encoded()));
}

}  // namespace

Outcome InitBackups(const ConnectionOptions& daemon,
                    const SealArguments& arguments) {
  ABSL_RETURN_IF_ERROR(ForbidCoreDumps());
  ABSL_RETURN_IF_ERROR(CheckSplit(arguments.threshold, arguments.count));
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  ABSL_ASSIGN_OR_RETURN(const v1::SealStatus old,
                        RequireUnsealed(client.GetSeal()));
  v1::SetRecoveryKeyRequest request;
  ABSL_ASSIGN_OR_RETURN(*request.mutable_seal_key(),
                        EnvelopSealKey(arguments.current, old));
  HeldKey key;
  FillRandom(key.bytes);
  ABSL_ASSIGN_OR_RETURN(*request.mutable_recovery_public_key(),
                        PublicKeyOf(key.bytes));
  const std::string id = RecoveryKeyId(AsBytes(request.recovery_public_key()));

  // The shares are on disk before any backup can need them.
  ShareSet set = {.purpose = ShareSet::Purpose::kRecovery,
                  .threshold = static_cast<uint8_t>(arguments.threshold)};
  if (old.backup_signer().size() != set.signer.size()) {
    return absl::InternalError("the daemon gave no backup signer");
  }
  std::ranges::copy(id, set.id.begin());
  std::ranges::copy(old.backup_signer(), set.signer.begin());
  ABSL_RETURN_IF_ERROR(WriteShares(arguments.share_folder,
                                   Split(set, key.bytes, arguments.count)));
  ABSL_RETURN_IF_ERROR(client.SetRecoveryKey(request).status())
      << "the new shares serve only if `pqsign seal status` shows the recovery "
         "key "
      << absl::BytesToHexString(id);
  std::cout << "The recovery key is now " << absl::BytesToHexString(id)
            << ".\nGive each file in " << Printable(arguments.share_folder)
            << " to its holder, and then remove the folder.\n";
  if (!old.recovery_key_id().empty()) {
    std::cout << "Earlier backups still need the earlier shares.\n";
  }
  return Verdict::kSuccess;
}

Outcome CreateBackup(const ConnectionOptions& daemon,
                     const SealArguments& arguments) {
  const std::string& path = arguments.backup_file;
  if (std::error_code missing;
      path != kStandardStream &&
      std::filesystem::is_regular_file(path, missing)) {
    return absl::AlreadyExistsError(
        absl::StrCat(path, ": it exists, and a backup never overwrites"));
  }
  ABSL_RETURN_IF_ERROR(CheckBinaryOutput(path));
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  v1::BackupResponse counts;
  ABSL_RETURN_IF_ERROR(ReplaceFileFrom(path, [&](FileSink sink) {
    const absl::StatusOr<v1::BackupResponse> last = client.Backup(sink);
    if (last.ok()) counts = *last;
    return last.status();
  }));
  if (std::error_code none; std::filesystem::is_regular_file(path, none)) {
    ABSL_RETURN_IF_ERROR(SyncName(path));
  }
  (path == kStandardStream ? std::cerr : std::cout)
      << "Key versions saved: " << counts.saved() << '\n';
  if (counts.damaged() == 0) return Verdict::kSuccess;
  return absl::DataLossError(absl::StrCat(
      "the backup lacks key \"", counts.first_damaged(),
      "\", whose stored record is damaged (damaged records in all: ",
      counts.damaged(), "). Keep your earlier backups"));
}

Outcome RestoreBackup(const ConnectionOptions& daemon,
                      const SealArguments& arguments) {
  ABSL_RETURN_IF_ERROR(ForbidCoreDumps());
  ABSL_ASSIGN_OR_RETURN(InputFile file, InputFile::Open(arguments.backup_file));
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  ABSL_ASSIGN_OR_RETURN(const v1::SealStatus status,
                        RequireUnsealed(client.GetSeal()));
  ABSL_ASSIGN_OR_RETURN(
      const Shares shares,
      ReadShares(arguments.recovery_shares, ShareSet::Purpose::kRecovery,
                 /*quorum=*/true));
  HeldKey key;
  ABSL_RETURN_IF_ERROR(Combine(shares, key.bytes));
  v1::RestoreRequest::Header header;
  header.set_signer(AsText(shares[0].set.signer));
  ABSL_ASSIGN_OR_RETURN(
      *header.mutable_recovery_key(),
      Envelop(status.transport_key(), kRecoveryKeyLabel, key.bytes));
  if (arguments.current.given()) {
    ABSL_ASSIGN_OR_RETURN(*header.mutable_seal_key(),
                          EnvelopSealKey(arguments.current, status));
  }
  ABSL_ASSIGN_OR_RETURN(const v1::RestoreResponse done,
                        client.Restore(header, [&](Client::Sink sink) {
                          return file.ReadPieces(sink);
                        }));
  std::cout << "Backup made: "
            << absl::FormatTime(absl::FromUnixSeconds(done.made_at()),
                                absl::UTCTimeZone())
            << "\nKey versions restored: " << done.restored()
            << "\nAlready here, and left as they were: " << done.kept() << '\n';
  if (status.recovery_key_id().empty()) {
    std::cout << "This store has no recovery key: run `pqsign backup init`.\n";
  }
  return Verdict::kSuccess;
}

}  // namespace pqsign
