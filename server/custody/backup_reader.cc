#include "server/custody/backup_reader.h"

#include <sys/types.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "core/message_hasher.h"
#include "core/signature.h"
#include "formats/custody.h"
#include "server/custody/backup_format.h"
#include "server/keys/fields.h"

namespace pqsign {
namespace {

absl::Status CannotRead() {
  return absl::ErrnoToStatus(errno, "cannot read the uploaded backup");
}

absl::StatusOr<std::string> ReadBytes(FILE* file, size_t size) {
  std::string bytes(size, '\0');
  if (std::fread(bytes.data(), 1, size, file) == size) return bytes;
  return std::ferror(file) != 0 ? CannotRead()
                                : DamagedBackup("it is cut short");
}

absl::StatusOr<int64_t> ReadNumber(FILE* file) {
  ABSL_ASSIGN_OR_RETURN(const std::string bytes, ReadBytes(file, kNumberSize));
  std::string_view rest = bytes;
  int64_t number = 0;
  TakeField(rest, number);
  return number;
}

absl::StatusOr<std::string> ReadString(FILE* file) {
  ABSL_ASSIGN_OR_RETURN(const int64_t size, ReadNumber(file));
  if (static_cast<size_t>(size) > kMaxChunkSize) {
    return DamagedBackup("a part has an impossible length");
  }
  return ReadBytes(file, size);
}

absl::Status ReadPreamble(FILE* file) {
  if (std::fseek(file, 0, SEEK_SET) != 0) return CannotRead();
  if (ReadBytes(file, kBackupMagic.size()).value_or("") != kBackupMagic) {
    return absl::InvalidArgumentError(
        "this is not a pqsign backup, or it was copied as text");
  }
  ABSL_ASSIGN_OR_RETURN(const int64_t format, ReadNumber(file));
  if (format < 1) return DamagedBackup("it has no format number");
  if (format == kBackupFormat) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the backup has format ", format,
                   ", and this pqsignd reads up to format ", kBackupFormat,
                   ". Use a newer pqsignd"));
}

absl::StatusOr<BackupHeader> ParseHeader(std::string_view bytes,
                                         std::string_view signer) {
  BackupHeader header;
  if (!TakeFields(bytes, header.made_at, header.signer_key,
                  header.recovery_key_id, header.backup_key)) {
    return DamagedBackup("its header is malformed");
  }
  const std::string found = Fingerprint(AsBytes(header.signer_key));
  if (found == signer) return header;
  return absl::InvalidArgumentError(absl::StrCat(
      "the backup is from another store, or forged: its signer is ",
      absl::BytesToHexString(found), ", and the shares expect ",
      absl::BytesToHexString(signer)));
}

}  // namespace

absl::Status DamagedBackup(std::string_view symptom) {
  return absl::InvalidArgumentError(
      absl::StrCat("the backup is damaged or forged: ", symptom));
}

absl::StatusOr<BackupHeader> CheckBackup(
    FILE* file, std::string_view signer,
    absl::FunctionRef<absl::Status()> may_go_on) {
  ABSL_RETURN_IF_ERROR(ReadPreamble(file));
  ABSL_ASSIGN_OR_RETURN(std::string part, ReadString(file));
  ABSL_ASSIGN_OR_RETURN(BackupHeader header, ParseHeader(part, signer));
  ABSL_ASSIGN_OR_RETURN(const VerifyingKey key,
                        VerifyingKey::Parse(BackupSigner::algorithm(),
                                            AsBytes(header.signer_key)));
  ABSL_ASSIGN_OR_RETURN(MessageHasher hasher,
                        MessageHasher::Create(key, AsBytes(kBackupLabel)));
  hasher.Update(AsBytes(kBackupMagic));
  hasher.Update(AsBytes(EncodeFields(kBackupFormat, part)));
  const off_t first_chunk = ftello(file);
  for (;; ++header.chunks) {
    ABSL_ASSIGN_OR_RETURN(part, ReadChunk(file));
    hasher.Update(AsBytes(EncodeFields(part)));
    if (part.empty()) break;
    ABSL_RETURN_IF_ERROR(may_go_on());
  }
  ABSL_ASSIGN_OR_RETURN(const std::string signature, ReadString(file));
  if (!Verify(key, hasher.Finish(), AsBytes(signature))) {
    return DamagedBackup("its signature does not verify");
  }
  if (std::fgetc(file) != EOF) return DamagedBackup("bytes follow its end");
  if (fseeko(file, first_chunk, SEEK_SET) != 0) return CannotRead();
  return header;
}

absl::StatusOr<std::string> ReadChunk(FILE* file) { return ReadString(file); }

}  // namespace pqsign
