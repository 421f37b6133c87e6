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
#include "formats/custody.h"
#include "server/keys/root_key.h"
#include "server/keys/seal.h"
#include "server/keys/seal_key_file.h"
#include "server/keys/seal_record.h"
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

absl::Status CreateStore(const fs::path& path, const fs::path& seal_key_file) {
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
  return Store::Create(path, record);
}

absl::Status UnsealWithFile(const fs::path& path, const SealRecord& record,
                            const fs::path& seal_key_file, RootKey& root) {
  if (!Exists(seal_key_file)) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the seal key ", seal_key_file.string(), " is missing, and the store ",
        path.string(),
        " cannot be opened without it. Restore it, or give --seal-key-file"));
  }
  StackSecret<kSealingKeySize> seal_key;
  ABSL_RETURN_IF_ERROR(ReadSealKeyFile(seal_key_file, seal_key.bytes()));
  StackSecret<kSealingKeySize> root_key;
  if (!record.OpenRootKey(seal_key.bytes(), root_key.bytes())) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the seal key ", seal_key_file.string(), " does not open the store ",
        path.string(),
        ": it is the wrong key, or the store's root key is damaged"));
  }
  return root.Unseal(root_key.bytes());
}

}  // namespace

DataFolder::DataFolder(fs::path path, Descriptor lock,
                       std::unique_ptr<RootKey> root,
                       std::unique_ptr<Store> store)
    : path_(std::move(path)),
      lock_(std::move(lock)),
      root_(std::move(root)),
      store_(std::move(store)) {}

absl::StatusOr<DataFolder> DataFolder::Open(const fs::path& folder,
                                            const fs::path& seal_key_file,
                                            LockedMemory& memory) {
  ABSL_RETURN_IF_ERROR(CheckApart(folder, seal_key_file));
  ABSL_ASSIGN_OR_RETURN(Descriptor lock, LockFolder(folder));

  const fs::path path = folder / "keys.db";
  if (!Store::ExistsAt(path)) {
    ABSL_RETURN_IF_ERROR(CreateStore(path, seal_key_file));
  }
  auto root = std::make_unique<RootKey>(memory);
  const auto unseal = [&](const SealRecord& record) {
    const std::string& kind = record.seal.kind;
    if (kind != kPassphraseSeal && kind != kSharesSeal) {
      return UnsealWithFile(path, record, seal_key_file, *root);
    }
    LOG(WARNING) << "Starting sealed. Run `pqsign unseal` with the " << kind;
    return absl::OkStatus();
  };
  ABSL_ASSIGN_OR_RETURN(std::unique_ptr<Store> store,
                        Store::Open(path, unseal));
  return DataFolder(folder, std::move(lock), std::move(root), std::move(store));
}

}  // namespace pqsign
