// Opening the data folder at start, or setting it up on first use.

#ifndef PQSIGN_SERVER_KEYS_DATA_FOLDER_H_
#define PQSIGN_SERVER_KEYS_DATA_FOLDER_H_

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "server/config/config.h"
#include "server/keys/postgres_store.h"
#include "server/keys/root_key.h"
#include "server/keys/store.h"
#include "server/memory/locked_memory.h"
#include "server/system/descriptor.h"

namespace pqsign {

// Holds the folder against other daemons, with the store open: the file in
// it, or the one that replicas share.
class DataFolder {
 public:
  // Creates a store if there is none, and then also a seal key if there is
  // none. A store under a key file opens unsealed, and any other sealed. A
  // refusal changes no file. Must run on a LockedThread.
  static absl::StatusOr<DataFolder> Open(const Config& config,
                                         LockedMemory& memory);

  Store& store() const { return *store_; }
  PostgresStore* shared_store() const { return shared_; }  // Or null.
  RootKey& root() const { return *root_; }
  const std::filesystem::path& path() const { return path_; }

 private:
  DataFolder(std::filesystem::path path, Descriptor lock, LockedMemory& memory);

  std::filesystem::path path_;
  Descriptor lock_;
  std::unique_ptr<RootKey> root_;
  std::unique_ptr<Store> store_;
  PostgresStore* shared_ = nullptr;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_DATA_FOLDER_H_
