#ifndef PQSIGN_SERVER_KEYS_LRU_CACHE_H_
#define PQSIGN_SERVER_KEYS_LRU_CACHE_H_

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace pqsign {

// Keeps the `capacity` values that were used last. One that is dropped lives on
// until its users let go. Thread-safe.
template <typename Value>
class LruCache {
 public:
  using Pointer = std::shared_ptr<const Value>;

  explicit LruCache(size_t capacity) : capacity_(capacity) {}

  // Null if absent.
  Pointer Find(std::string_view key) {
    const std::scoped_lock lock(mutex_);
    const auto found = index_.find(key);
    if (found == index_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->value;
  }

  // Replaces any value that `key` has.
  void Insert(std::string_view key, Pointer value) {
    const std::scoped_lock lock(mutex_);
    Erase(key);
    entries_.push_front({std::string(key), std::move(value)});
    index_.emplace(entries_.front().key, entries_.begin());
    if (entries_.size() > capacity_) Erase(entries_.back().key);
  }

  void EraseIf(auto unwanted) {
    const std::scoped_lock lock(mutex_);
    for (auto entry = entries_.begin(); entry != entries_.end();) {
      if (const Entry& next = *entry++; unwanted(*next.value)) Erase(next.key);
    }
  }

  void Clear() {
    const std::scoped_lock lock(mutex_);
    index_.clear();
    entries_.clear();
  }

  size_t size() const {
    const std::scoped_lock lock(mutex_);
    return entries_.size();
  }

 private:
  struct Entry {
    std::string key;
    Pointer value;
  };

  void Erase(std::string_view key) {
    if (const auto node = index_.extract(key)) entries_.erase(node.mapped());
  }

  const size_t capacity_;
  mutable std::mutex mutex_;
  std::list<Entry> entries_;  // The most recently used first.
  absl::flat_hash_map<std::string_view, typename std::list<Entry>::iterator>
      index_;  // Its keys point into `entries_`.
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_LRU_CACHE_H_
