// Verifies a batch, as many signatures at a time as there are Keccak lanes.

#ifndef PQSIGN_CORE_KERNELS_VERIFY_ENGINE_H_
#define PQSIGN_CORE_KERNELS_VERIFY_ENGINE_H_

#include <cstring>
#include <span>

#include "core/bytes.h"
#include "core/internal/kernels.h"
#include "core/internal/parameters.h"
#include "core/kernels/piece_hash.h"
#include "core/kernels/public_key.h"
#include "core/kernels/sponge_lanes.h"
#include "core/kernels/verification.h"

namespace pqsign::internal::PQSIGN_TARGET {

template <class S>
class VerifyEngine {
 public:
  void Run(std::span<const VerifyTask> tasks) {
    for (const VerifyTask& task : tasks) {
      *task.valid = false;
      const ByteView signature(task.signature, task.signature_size);
      if (!slots_[count_].verification.Decode(signature)) continue;
      slots_[count_++].task = &task;
      if (count_ == kLanes) Flush();
    }
    Flush();
  }

 private:
  struct Slot {
    Verification<typename S::Level, S::kChallengeSize> verification;
    PieceHash mu_hash;
    const VerifyTask* task;
  };

  void Flush() {
    HashInputs();
    HashCommitments();
    count_ = 0;
  }

  // mu and the challenge do not depend on each other, so each takes a lane.
  // Streams [0, count_) are the former, and the rest the latter.
  void HashInputs() {
    int streams[kLanes];
    int next = 0;
    const auto start = [&](int lane) {
      for (; next < count_; ++next) {
        auto& [verification, mu_hash, task] = slots_[next];
        const FramedMessage& message = *task->message;
        if (!message.is_mu) {
          lanes_.Begin(lane, mu_hash.Begin(MuInput<S>(*task->key, message),
                                           verification.mu()));
          streams[lane] = next++;
          return true;
        }
        std::memcpy(verification.mu(), message.body.data(), kMuSize);
      }
      if (next == 2 * count_) return false;
      lanes_.Begin(lane, slots_[next - count_].verification.SampleChallenge());
      streams[lane] = next++;
      return true;
    };
    lanes_.Run(start, [&](int lane) {
      const int stream = streams[lane];
      if (stream < count_) {
        slots_[stream].mu_hash.Advance(lanes_, lane);
      } else {
        slots_[stream - count_].verification.challenge().Advance(lanes_, lane);
      }
    });
  }

  void HashCommitments() {
    Slot* owners[kLanes];
    int next = 0;
    const auto start = [&](int lane) {
      while (next < count_) {
        Slot& slot = slots_[next++];
        const auto& key =
            static_cast<const PublicKey<typename S::Level>&>(*slot.task->key);
        if (slot.verification.Recommit(key)) {
          lanes_.Begin(lane, slot.verification.Hash());
          owners[lane] = &slot;
          return true;
        }
      }
      return false;
    };
    lanes_.Run(start, [&](int lane) {
      *owners[lane]->task->valid = owners[lane]->verification.Matches();
    });
  }

  SpongeLanes<S::kRounds> lanes_;
  Slot slots_[kLanes];
  int count_ = 0;
};

template <class S>
void VerifyAll(std::span<const VerifyTask> tasks) {
  VerifyEngine<S> engine;
  engine.Run(tasks);
}

}  // namespace pqsign::internal::PQSIGN_TARGET

#endif  // PQSIGN_CORE_KERNELS_VERIFY_ENGINE_H_
