// A queue that hands out work in turns, fairly between flows.

#ifndef PQSIGN_SERVER_QUEUE_FAIR_QUEUE_H_
#define PQSIGN_SERVER_QUEUE_FAIR_QUEUE_H_

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "server/queue/caller.h"

namespace pqsign {

// The lanes alternate, the connections of a lane go round robin, and each flow
// is first in, first out. Admission bounds what is queued. Thread-safe.
template <typename T>
class FairQueue {
 public:
  using Weigh = size_t (*)(const T&);

  // A turn holds items that weigh `turn_weight` at most, or one heavier item.
  explicit FairQueue(
      size_t turn_weight, Weigh weigh = [](const T&) -> size_t { return 1; })
      : turn_weight_(turn_weight), weigh_(weigh) {}

  void Push(Flow flow, T item) { PushAll(flow, std::span(&item, 1)); }

  // Moves from `items`, of which there is at least one.
  void PushAll(Flow flow, std::ranges::input_range auto&& items) {
    std::unique_lock lock(mutex_);
    Rota& rota = rotas_[static_cast<size_t>(flow.lane)];
    std::deque<T>& waiting = rota.waiting[flow.connection];
    if (waiting.empty()) rota.order.push_back(flow.connection);
    for (auto&& item : items) {
      waiting.push_back(std::move(item));
      ++size_;
    }
    UnlockAndWakeOne(lock);
  }

  // Waits until there is an item, but never for more, and replaces `turn` with
  // the next turn. Returns false once the queue is closed and empty.
  bool Take(std::vector<T>& turn) {
    turn.clear();
    std::unique_lock lock(mutex_);
    while (size_ == 0) {
      if (closed_) return false;
      ++sleepers_;
      wake_.wait(lock);
      --sleepers_;
      waking_ = false;
    }
    do {
      lane_ = (lane_ + 1) % rotas_.size();
    } while (rotas_[lane_].order.empty());
    Fill(rotas_[lane_], turn);
    size_ -= turn.size();
    UnlockAndWakeOne(lock);
    return true;
  }

  void Close() {
    const std::scoped_lock lock(mutex_);
    closed_ = true;
    wake_.notify_all();
  }

  size_t size() const {
    const std::scoped_lock lock(mutex_);
    return size_;
  }

 private:
  // The connections of one lane that have something waiting.
  struct Rota {
    absl::flat_hash_map<uintptr_t, std::deque<T>> waiting;
    std::deque<uintptr_t> order;
  };

  void Fill(Rota& rota, std::vector<T>& turn) const {
    size_t room = turn_weight_;
    const auto fits = [&](const T& item) {
      return turn.empty() || weigh_(item) <= room;
    };
    while (!rota.order.empty()) {
      const auto flow = rota.waiting.find(rota.order.front());
      std::deque<T>& waiting = flow->second;
      if (!fits(waiting.front())) return;  // It leads the lane's next turn.
      do {
        room -= std::min(room, weigh_(waiting.front()));
        turn.push_back(std::move(waiting.front()));
        waiting.pop_front();
      } while (!waiting.empty() && fits(waiting.front()));

      rota.order.pop_front();
      if (waiting.empty()) {
        rota.waiting.erase(flow);
      } else {
        rota.order.push_back(flow->first);
      }
    }
  }

  // One sleeper wakes at a time, and wakes the next only if it leaves work
  // behind. So a burst of calls costs one wake-up, and shares one turn.
  void UnlockAndWakeOne(std::unique_lock<std::mutex>& lock) {
    const bool wake = size_ > 0 && sleepers_ > 0 && !waking_;
    if (wake) waking_ = true;
    lock.unlock();
    if (wake) wake_.notify_one();
  }

  const size_t turn_weight_;
  const Weigh weigh_;

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::array<Rota, kLaneNames.size()> rotas_;
  size_t lane_ = 0;  // The one that had the last turn.
  size_t size_ = 0;
  size_t sleepers_ = 0;
  bool waking_ = false;
  bool closed_ = false;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_QUEUE_FAIR_QUEUE_H_
