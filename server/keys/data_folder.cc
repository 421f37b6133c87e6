#include "server/keys/data_folder.h"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>
#include <utility>

#include "absl/log/log.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/bytes.h"
#include "core/secret.h"
#include "formats/audit/segments.h"
#include "formats/custody.h"
#include "server/config/config.h"
#include "server/keys/postgres_store.h"
#include "server/keys/root_key.h"
#include "server/keys/seal.h"
#include "server/keys/seal_key_file.h"
#include "server/keys/seal_record.h"
#include "server/keys/sqlite_store.h"
#include "server/keys/store.h"
#include "server/memory/locked_memory.h"
#include "server/memory/stack_secret.h"
#include "server/system/descriptor.h"
#include "server/system/files.h"

namespace pqsign {
namespace {

namespace fs = std::filesystem;

absl::Status CheckApart(const fs::path& folder, const fs::path& seal_key_file) {
  std::error_code ignored;  // A path that cannot be resolved fails when opened.
  const fs::path route = fs::relative(seal_key_file, folder, ignored);
  if (route.empty() || *route.begin() == "..") return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(
      "the seal key ", seal_key_file.string(), " is inside the data folder ",
      folder.string(),
      ", so a copy of that folder would give away every key. Choose another "
      "--seal-key-file"));
}

absl::StatusOr<Descriptor> LockFolder(const fs::path& folder) {
  ABSL_RETURN_IF_ERROR(CreateFolders(folder));
  ABSL_ASSIGN_OR_RETURN(Descriptor lock,
                        Descriptor::Open(folder, O_RDONLY | O_DIRECTORY));
  if (flock(lock.get(), LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno != EWOULDBLOCK) {
    return absl::ErrnoToStatus(errno, "cannot lock the data folder");
  }
  return absl::FailedPreconditionError(absl::StrCat(
      "another pqsignd is already using the data folder ", folder.string()));
}

absl::StatusOr<SealRecord> NewSeal(const Config& config) {
  // Its log is signed by a key from under another root key.
  if (Exists(config.data_dir / kAuditKeyFile)) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the data folder ", config.data_dir.string(),
        " belongs to a key store that is not ",
        config.database.empty() ? "in it" : "in that database",
        ". Put the store back, correct --database, or choose a new "
        "--data-dir"));
  }
  const fs::path& seal_key_file = config.seal_key_file;
  ABSL_RETURN_IF_ERROR(CreateSealKeyFile(seal_key_file));
  StackSecret<kSealingKeySize> seal_key;
  ABSL_RETURN_IF_ERROR(ReadSealKeyFile(seal_key_file, seal_key.bytes()));
  StackSecret<kSealingKeySize> root_key;
  FillRandom(root_key.bytes());
  SealRecord record;
  record.seal.kind = kKeyFileSeal;
  record.seal.id.resize(kCustodyIdSize);
  FillRandom(AsMutableBytes(record.seal.id));
  record.SealRootKey(seal_key.bytes(), root_key.bytes());
  return record;
}

absl::Status UnsealWithFile(const std::string& where, const SealRecord& record,
                            const fs::path& seal_key_file, RootKey& root) {
  if (!Exists(seal_key_file)) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the seal key ", seal_key_file.string(), " is missing, and the store ",
        where,
        " cannot be opened without it. Restore it, or give --seal-key-file"));
  }
  StackSecret<kSealingKeySize> seal_key;
  ABSL_RETURN_IF_ERROR(ReadSealKeyFile(seal_key_file, seal_key.bytes()));
  StackSecret<kSealingKeySize> root_key;
  if (!record.OpenRootKey(seal_key.bytes(), root_key.bytes())) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the seal key ", seal_key_file.string(), " does not open the store ",
        where, ": it is the wrong key, or the store's root key is damaged"));
  }
  return root.Unseal(root_key.bytes());
}

}  // namespace

DataFolder::DataFolder(fs::path path, Descriptor lock, LockedMemory& memory)
    : path_(std::move(path)),
      lock_(std::move(lock)),
      root_(std::make_unique<RootKey>(memory)) {}

absl::StatusOr<DataFolder> DataFolder::Open(const Config& config,
                                            LockedMemory& memory) {
  ABSL_RETURN_IF_ERROR(CheckApart(config.data_dir, config.seal_key_file));
  ABSL_ASSIGN_OR_RETURN(Descriptor lock, LockFolder(config.data_dir));
  DataFolder folder(config.data_dir, std::move(lock), memory);

  const fs::path file = config.data_dir / "keys.db";
  const bool shared = !config.database.empty();
  const auto new_seal = [&] { return NewSeal(config); };
  const auto unseal = [&](const SealRecord& record) {
    const std::string& kind = record.seal.kind;
    if (kind != kPassphraseSeal && kind != kSharesSeal) {
      return UnsealWithFile(shared ? "in PostgreSQL" : file.string(), record,
                            config.seal_key_file, folder.root());
    }
    LOG(WARNING) << "Starting sealed. Run `pqsign unseal` with the " << kind;
    return absl::OkStatus();
  };
  const Store::Keeper keeper = {new_seal, unseal};
  if (!shared) {
    ABSL_ASSIGN_OR_RETURN(folder.store_, SqliteStore::Open(file, keeper));
    return folder;
  }
  if (SqliteStore::ExistsAt(file)) {
    return absl::FailedPreconditionError(absl::StrCat(
        "--database is set, but the data folder holds the key store ",
        file.string(),
        ". Give the replica a new --data-dir, and move the keys with `pqsign "
        "backup`"));
  }
  ABSL_ASSIGN_OR_RETURN(
      std::unique_ptr<PostgresStore> store,
      PostgresStore::Open(config.database, config.database_password_file,
                          keeper));
  folder.shared_ = store.get();
  folder.store_ = std::move(store);
  return folder;
}

}  // namespace pqsign
