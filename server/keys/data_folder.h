// Opening the data folder at start, or setting it up on first use.

#ifndef PQSIGN_SERVER_KEYS_DATA_FOLDER_H_
#define PQSIGN_SERVER_KEYS_DATA_FOLDER_H_

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "server/keys/seal.h"
#include "server/keys/store.h"
#include "server/memory/block_pool.h"
#include "server/memory/locked_memory.h"
#include "server/system/descriptor.h"

namespace pqsign {

// Holds the folder against other daemons, with its store open and its root key
// unsealed into the arena.
class DataFolder {
 public:
  // Creates a store if there is none, and then also a seal key if there is
  // none. A refusal changes no file. Must run on a LockedThread.
  static absl::StatusOr<DataFolder> Open(
      const std::filesystem::path& folder,
      const std::filesystem::path& seal_key_file, LockedMemory& memory);

  Store& store() const { return *store_; }
  SealingKey root_key() const {
    return root_key_.bytes().first<kSealingKeySize>();
  }

 private:
  DataFolder(Descriptor lock, BlockPool::Block root_key,
             std::unique_ptr<Store> store);

  Descriptor lock_;
  BlockPool::Block root_key_;
  std::unique_ptr<Store> store_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_DATA_FOLDER_H_
