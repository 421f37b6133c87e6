// Runs the attempts of a batch of signatures so that the Keccak lanes stay
// full.
//
// Attempts pass through a ring, first in, first out: their masks are expanded,
// they commit, their challenges are drawn, and they are decided. A new attempt
// goes to the request with the fewest in the ring. So with many requests, none
// is wasted; with few, spare lanes run ahead to later attempts. A request's
// attempts are decided in order, and the first to pass wins, as in FIPS 204.

#ifndef PQSIGN_CORE_KERNELS_SIGN_ENGINE_H_
#define PQSIGN_CORE_KERNELS_SIGN_ENGINE_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

#include "core/internal/kernels.h"
#include "core/internal/parameters.h"
#include "core/kernels/attempt.h"
#include "core/kernels/piece_hash.h"
#include "core/kernels/private_key.h"
#include "core/kernels/sponge_lanes.h"
#include "core/sign_report.h"

namespace pqsign::internal::PQSIGN_TARGET {

template <class S>
class SignEngine {
 public:
  explicit SignEngine(std::span<SignTask> tasks) : tasks_(tasks) {}

  void Run() {
    DeriveMaskSeeds();
    while (active_count_ < kSlots && Admit(active_[active_count_])) {
      ++active_count_;
    }
    lanes_.Run([this](int lane) { return Commit(lane) || ExpandMask(lane); },
               [this](int lane) { Advance(lane); });
  }

 private:
  using P = typename S::Level;

  // Enough attempts to fill the lanes. More would only crowd the cache.
  static constexpr unsigned kSlots = kLanes / 2 + 2;
  // Undecided attempts of one request that may commit. A spare lane is free,
  // but committing is not, so this is only what it takes to use the lanes.
  static constexpr uint32_t kMaxCommitted = kLanes >= 8 ? 2 : 1;
  // kappa has two bytes, and a mask that repeated would give up the key.
  static_assert((kMaxAttempts + kSlots) * P::kL <= 1 << 16);

  struct Request {
    SignTask* task;
    uint8_t mask_seed[kLongSeedSize];  // rho''.
    uint32_t opened;  // Attempts so far. The report counts the decided ones.
    bool finished;

    uint32_t decided() const { return task->report->attempts; }
    const SignerKey<P>& key() const {
      return static_cast<const SignerKey<P>&>(*task->key);
    }
    const Secret<P>& secret() const {
      return *reinterpret_cast<const Secret<P>*>(task->secret);
    }
  };

  enum class Stage : uint8_t { kMasking, kHashing, kSampling, kReady };

  struct Slot {
    Attempt<P, S::kChallengeSize> attempt;
    Request* request;
    uint32_t number;
    int masks_pending;
    Stage stage;
  };

  Slot& SlotAt(unsigned position) { return slots_[position % kSlots]; }

  static Pieces MaskSeedInput(const Request& request) {
    const SignTask& task = *request.task;
    const bool has_rnd = S::kAlwaysHashesRnd || task.rnd != kZeroRnd.data();
    return {request.secret().k, ByteView(task.rnd, has_rnd ? kSeedSize : 0),
            ByteView(task.mu, kMuSize)};
  }

  // Algorithm 7, lines 6 and 7: mu, then rho'' = H(K || rnd || mu).
  void DeriveMaskSeeds() {
    struct {
      PieceHash hash;
      Request* request;
      bool has_mu;
    } work[kLanes];
    const auto begin = [&](int lane) {
      auto& [hash, request, has_mu] = work[lane];
      const SignTask& task = *request->task;
      lanes_.Begin(
          lane,
          has_mu ? hash.Begin(MaskSeedInput(*request), request->mask_seed)
                 : hash.Begin(MuInput<S>(*task.key, *task.message), task.mu));
    };
    size_t next = 0;
    const auto start = [&](int lane) {
      if (next == tasks_.size()) return false;
      SignTask& task = tasks_[next];
      work[lane].request = &requests_[next++];
      work[lane].request->task = &task;
      work[lane].has_mu = task.message->is_mu;
      if (task.message->is_mu) {
        std::memmove(task.mu, task.message->body.data(), kMuSize);
      }
      begin(lane);
      return true;
    };
    lanes_.Run(start, [&](int lane) {
      if (work[lane].hash.Advance(lanes_, lane) && !work[lane].has_mu) {
        work[lane].has_mu = true;
        begin(lane);
      }
    });
    // Round 3's randomized mode, for its known answers, has no line 7.
    for (Request& request : std::span(requests_).first(tasks_.size())) {
      if (!S::kAlwaysHashesRnd && request.task->rnd_is_mask_seed) {
        std::memcpy(request.mask_seed, request.task->rnd, kLongSeedSize);
      }
    }
  }

  // Puts the next request of the batch in `place`, if there is one.
  bool Admit(Request*& place) {
    if (admitted_ == tasks_.size()) return false;
    place = &requests_[admitted_++];
    place->opened = 0;
    place->finished = false;
    return true;
  }

  void Retire(Request& request) {
    request.finished = true;
    Request*& place = *std::find(active_, active_ + active_count_, &request);
    if (!Admit(place)) place = active_[--active_count_];
    if (active_count_ == 0) lanes_.Stop();
  }

  // Adds an attempt to the ring, if there is room.
  bool Open() {
    if (opened_ - decided_ == kSlots) return false;
    Request* const request = *std::min_element(
        active_, active_ + active_count_, [](Request* a, Request* b) {
          return a->opened - a->decided() < b->opened - b->decided();
        });
    Slot& slot = SlotAt(opened_++);
    slot.request = request;
    slot.number = request->opened++;
    slot.masks_pending = S::kExpandsWithAes ? 0 : P::kL;
    slot.stage = Stage::kMasking;
    next_column_ = 0;
    return true;
  }

  // Gives `lane` a polynomial of the newest attempt's mask. An AES mask gains
  // nothing from a spare lane, so it waits until its attempt commits.
  bool ExpandMask(int lane) {
    if constexpr (S::kExpandsWithAes) return Open();
    if (next_column_ == P::kL && !Open()) return false;
    Slot& slot = SlotAt(opened_ - 1);
    owners_[lane] = &slot;
    lanes_.Begin(lane, slot.attempt.ExpandMask(slot.request->mask_seed,
                                               static_cast<int>(slot.number),
                                               next_column_++));
    return true;
  }

  // Gives `lane` the hash of the next commitment, if its mask is there.
  bool Commit(int lane) {
    while (committed_ != opened_ && SlotAt(committed_).masks_pending == 0) {
      Slot& slot = SlotAt(committed_);
      const Request& request = *slot.request;
      if (request.finished) {  // An earlier attempt has won.
        ++committed_;
        slot.stage = Stage::kReady;
        Decide();
        continue;
      }
      if (slot.number - request.decided() >= kMaxCommitted) return false;
      ++committed_;
      if constexpr (S::kExpandsWithAes) {
        slot.attempt.ExpandMaskWithAes(request.mask_seed,
                                       static_cast<int>(slot.number));
      }
      slot.stage = Stage::kHashing;
      owners_[lane] = &slot;
      lanes_.Begin(lane, slot.attempt.Commit(request.key(), request.task->mu));
      return true;
    }
    return false;
  }

  // Moves on the attempt whose stream has finished in `lane`.
  void Advance(int lane) {
    Slot& slot = *owners_[lane];
    if (slot.stage == Stage::kMasking) {
      --slot.masks_pending;
    } else if (slot.stage == Stage::kHashing) {
      slot.stage = Stage::kSampling;
      lanes_.Begin(lane, slot.attempt.SampleChallenge());
    } else if (slot.attempt.challenge().Advance(lanes_, lane)) {
      slot.stage = Stage::kReady;
      Decide();
    }
  }

  // Takes the attempts that are ready off the front of the ring.
  void Decide() {
    while (decided_ != committed_ && SlotAt(decided_).stage == Stage::kReady) {
      Slot& slot = SlotAt(decided_++);
      Request& request = *slot.request;
      if (request.finished) continue;
      SignTask& task = *request.task;
      const std::optional<Rejection> rejection =
          slot.attempt.Respond(request.key(), request.secret(), task.signature);
      ++task.report->attempts;
      if (rejection) ++task.report->rejections[static_cast<size_t>(*rejection)];
      task.succeeded = !rejection;
      if (task.succeeded || request.decided() == kMaxAttempts) Retire(request);
    }
  }

  SpongeLanes<S::kRounds> lanes_;
  Slot* owners_[kLanes];

  // Positions in the ring: decided_ <= committed_ <= opened_.
  Slot slots_[kSlots];
  unsigned decided_ = 0;
  unsigned committed_ = 0;
  unsigned opened_ = 0;
  int next_column_ = P::kL;  // Of the newest attempt's mask.

  std::span<SignTask> tasks_;
  Request requests_[kMaxBatch];
  size_t admitted_ = 0;
  Request* active_[kSlots];  // Admitted, and not finished.
  unsigned active_count_ = 0;
};

template <class S>
void SignAll(std::span<SignTask> tasks) {
  SignEngine<S>(tasks).Run();
}

// What SignAll holds on the stack, apart from small frames.
template <class S>
inline constexpr size_t kSignWorkspaceSize =
    sizeof(SignEngine<S>) + kLanes * sizeof(PieceHash) +
    Attempt<typename S::Level, S::kChallengeSize>::kWorkspaceSize;

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_SIGN_ENGINE_H_
