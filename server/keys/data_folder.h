// Opening the data folder at start, or setting it up on first use.

#ifndef PQSIGN_SERVER_KEYS_DATA_FOLDER_H_
#define PQSIGN_SERVER_KEYS_DATA_FOLDER_H_

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "server/keys/root_key.h"
#include "server/keys/store.h"
#include "server/memory/locked_memory.h"
#include "server/system/descriptor.h"

namespace pqsign {

// Holds the folder against other daemons, with its store open.
class DataFolder {
 public:
  // Creates a store if there is none, and then also a seal key if there is
  // none. A store under a key file opens unsealed, and any other sealed. A
  // refusal changes no file. Must run on a LockedThread.
  static absl::StatusOr<DataFolder> Open(
      const std::filesystem::path& folder,
      const std::filesystem::path& seal_key_file, LockedMemory& memory);

  Store& store() const { return *store_; }
  RootKey& root() const { return *root_; }
  const std::filesystem::path& path() const { return path_; }

 private:
  DataFolder(std::filesystem::path path, Descriptor lock,
             std::unique_ptr<RootKey> root, std::unique_ptr<Store> store);

  std::filesystem::path path_;
  Descriptor lock_;
  std::unique_ptr<RootKey> root_;
  std::unique_ptr<Store> store_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_DATA_FOLDER_H_
