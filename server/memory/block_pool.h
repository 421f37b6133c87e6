// Lends out fixed blocks of memory, and wipes each one when it comes back.

#ifndef PQSIGN_SERVER_MEMORY_BLOCK_POOL_H_
#define PQSIGN_SERVER_MEMORY_BLOCK_POOL_H_

#include <mutex>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "core/bytes.h"
#include "core/secret.h"

namespace pqsign {

// Thread-safe. It must outlive its blocks.
class BlockPool {
 public:
  class Block {
   public:
    Block(Block&& other) noexcept
        : pool_(std::exchange(other.pool_, nullptr)), bytes_(other.bytes_) {}
    ~Block() {
      if (pool_ == nullptr) return;
      Wipe(bytes_);
      pool_->Add(bytes_);
    }

    MutableByteView bytes() const { return bytes_; }

   private:
    friend class BlockPool;

    Block(BlockPool* pool, MutableByteView bytes)
        : pool_(pool), bytes_(bytes) {}

    BlockPool* pool_;
    MutableByteView bytes_;
  };

  void Add(MutableByteView block) {
    const std::scoped_lock lock(mutex_);
    free_.push_back(block);
  }

  // MemoryPlan counts every block that can be out at once, so an empty pool is
  // a bug.
  Block Take() {
    const std::scoped_lock lock(mutex_);
    CHECK(!free_.empty()) << "the memory plan has too few blocks";
    Block block(this, free_.back());
    free_.pop_back();
    return block;
  }

 private:
  std::mutex mutex_;
  std::vector<MutableByteView> free_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_MEMORY_BLOCK_POOL_H_
