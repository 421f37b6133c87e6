#include "server/custody/backup_writer.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "core/bytes.h"
#include "core/message.h"
#include "core/message_hasher.h"
#include "core/secret.h"
#include "core/signature.h"
#include "formats/custody.h"
#include "formats/envelope.h"
#include "server/custody/backup_format.h"
#include "server/custody/seal_state.h"
#include "server/keys/fields.h"
#include "server/keys/key_info.h"
#include "server/keys/record.h"
#include "server/keys/root_key.h"
#include "server/keys/seal.h"
#include "server/keys/seal_record.h"
#include "server/memory/stack_secret.h"

namespace pqsign {

absl::StatusOr<BackupPiece> BackupWriter::Next() {
  ABSL_ASSIGN_OR_RETURN(const RootKey::Hold root, folder_.root().Use());
  BackupPiece piece;
  if (!hasher_) {
    ABSL_ASSIGN_OR_RETURN(piece.bytes, Start(root->key()));
  } else {
    ABSL_ASSIGN_OR_RETURN(const std::string chunk, SealChunk(root->key()));
    piece.bytes = EncodeFields(chunk);
    piece.last = chunk.empty();
  }
  hasher_->Update(AsBytes(piece.bytes));
  piece.summary = summary_;
  if (!piece.last) return piece;

  const BackupSigner signer(root->key());
  const Message message = hasher_->Finish();
  ABSL_ASSIGN_OR_RETURN(const std::string signature,
                        Sign(signer.key(), message));
  if (!Verify(signer.verifying_key(), message, AsBytes(signature))) {
    return absl::InternalError("the backup's signature does not verify");
  }
  AppendField(piece.bytes, signature);
  return piece;
}

absl::StatusOr<std::string> BackupWriter::Start(SealingKey root_key) {
  ABSL_ASSIGN_OR_RETURN(const SealRecord record, folder_.store().ReadSeal());
  ABSL_ASSIGN_OR_RETURN(const std::string recovery_key,
                        record.OpenRecoveryKey(root_key));
  if (recovery_key.empty()) {
    return absl::FailedPreconditionError(
        "there is no recovery key to encrypt a backup to. Set one with `pqsign "
        "backup init`");
  }
  StackSecret<kSealingKeySize> backup_key;
  FillRandom(backup_key.bytes());
  sealed_backup_key_ = Seal(root_key, kBackupLabel, backup_key.bytes());
  ABSL_ASSIGN_OR_RETURN(
      const std::string envelope,
      Envelop(recovery_key, kBackupLabel, backup_key.bytes()));

  const BackupSigner signer(root_key);
  ABSL_ASSIGN_OR_RETURN(hasher_, MessageHasher::Create(signer.verifying_key(),
                                                       AsBytes(kBackupLabel)));
  const std::string header =
      EncodeFields(absl::ToUnixSeconds(absl::Now()),
                   AsText(signer.verifying_key().encoded()),
                   RecoveryKeyId(AsBytes(recovery_key)), envelope);
  return absl::StrCat(kBackupMagic, EncodeFields(kBackupFormat, header));
}

absl::StatusOr<std::string> BackupWriter::SealChunk(SealingKey root_key) {
  ABSL_ASSIGN_OR_RETURN(
      std::vector<KeyRecord> records,
      folder_.store().ListAll(last_name_, last_version_, kRecordsPerChunk));
  if (records.empty()) return std::string();
  last_name_ = records.back().name;
  last_version_ = records.back().version;

  StackSecret<kSealingKeySize> backup_key;
  CHECK(Unseal(root_key, kBackupLabel, sealed_backup_key_, backup_key.bytes()));
  std::string chunk;
  for (KeyRecord& record : records) {
    if (Reseal(root_key, backup_key.bytes(), record.destroy_at, record)) {
      chunk += record.Serialize();
      ++summary_.saved;
    } else if (summary_.damaged++ == 0) {
      summary_.first_damaged = PrintableName(record.name);
    }
  }
  return Seal(backup_key.bytes(), ChunkData(chunks_++), AsBytes(chunk));
}

}  // namespace pqsign
