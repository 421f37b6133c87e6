#include "server/audit/checkpoint_key.h"

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/log/check.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "common/input_file.h"
#include "core/algorithm.h"
#include "core/bytes.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/secret.h"
#include "core/signature.h"
#include "formats/audit/record.h"
#include "formats/audit/segments.h"
#include "server/keys/seal.h"
#include "server/memory/stack_secret.h"
#include "server/system/files.h"

namespace pqsign {
namespace {

// That of a stored key begins with a zero byte, so neither opens as the other.
constexpr std::string_view kAssociatedData = "pqsign audit key 1";

}  // namespace

CheckpointKey::CheckpointKey(const std::filesystem::path& data_folder,
                             LockedMemory& memory, Backend backend)
    : file_(data_folder / kAuditKeyFile),
      backend_(backend),
      slot_(memory.TakeSlot()) {}

absl::Status CheckpointKey::Load(SealingKey root_key) {
  StackSecret<32> seed;
  if (!Exists(file_)) {
    FillRandom(seed.bytes());
    ABSL_RETURN_IF_ERROR(CreateFile(
        file_, AsBytes(Seal(root_key, kAssociatedData, seed.bytes()))));
  }
  ABSL_ASSIGN_OR_RETURN(const WipedBytes sealed, ReadSmallFile(file_));
  if (!Unseal(root_key, kAssociatedData, AsText(sealed), seed.bytes())) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the audit key ", file_.string(),
        " is damaged, or belongs to another store. Restore it, or move it and "
        "the audit folder away to begin a new log"));
  }
  ABSL_ASSIGN_OR_RETURN(const Algorithm* algorithm,
                        FindAlgorithm(kCheckpointAlgorithm));
  const std::scoped_lock lock(mutex_);
  key_.reset();
  ABSL_ASSIGN_OR_RETURN(
      key_, SigningKey::FromSeed(
                *algorithm, seed.bytes(),
                slot_.bytes().first<SigningKey::kStorageSize>(), backend_));
  return absl::OkStatus();
}

void CheckpointKey::Wipe() {
  const std::scoped_lock lock(mutex_);
  key_.reset();
}

std::optional<VerifyingKey> CheckpointKey::public_key() const {
  const std::scoped_lock lock(mutex_);
  if (!key_) return std::nullopt;
  return key_->verifying_key();
}

std::optional<std::string> CheckpointKey::Sign(std::string_view message) const {
  const std::scoped_lock lock(mutex_);
  if (!key_) return std::nullopt;
  const Message framed =
      *Message::Pure(AsBytes(message), AsBytes(kCheckpointContext));
  absl::StatusOr<std::string> signature = pqsign::Sign(*key_, framed);
  // A faulty one would look like tampering for ever, and could leak the key.
  CHECK(signature.ok() &&
        Verify(key_->verifying_key(), framed, AsBytes(*signature)))
      << "a checkpoint's signature does not verify: suspect the hardware";
  return *std::move(signature);
}

}  // namespace pqsign
