// The way in to the keyring for calls about keys. It does their work on two
// locked threads, so a slow disk holds up neither gRPC nor signing.

#ifndef PQSIGN_SERVER_KEYS_KEY_MANAGER_H_
#define PQSIGN_SERVER_KEYS_KEY_MANAGER_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/algorithm.h"
#include "server/keys/key_info.h"
#include "server/keys/life_cycle.h"
#include "server/queue/caller.h"
#include "server/queue/fair_queue.h"

namespace pqsign {

class AuditLog;
class KeyChanger;
class KeyMaker;
class Keyring;
class LockedMemory;
class LockedThread;
class Registry;

// Each method returns at once, and calls `done` exactly once, on another
// thread. The caller and any borrowed bytes must live until then. Thread-safe.
class KeyManager {
 public:
  template <typename Result>
  using Done = absl::AnyInvocable<void(absl::StatusOr<Result>)>;

  KeyManager(Keyring& keyring, AuditLog& audit, LockedMemory& memory,
             Registry& registry, absl::Duration destroy_delay);

  // Finishes what is queued.
  ~KeyManager();

  void Add(const Caller& caller, const KeySpec& spec, Done<KeyInfo> done);
  void Rotate(const Caller& caller, std::string_view name, uint32_t expected,
              Done<KeyInfo> done);
  void Change(const Caller& caller, std::string_view name, uint32_t version,
              KeyChange change, Done<std::vector<KeyInfo>> done);

  void GetWrappingKey(const Caller& caller, Done<std::string> done);
  void Get(const Caller& caller, std::string_view name, uint32_t version,
           Done<KeyInfo> done);
  void List(const Caller& caller, std::string after, size_t limit,
            Done<KeyPage> done);
  void ListVersions(const Caller& caller, std::string_view name, int64_t before,
                    size_t limit, Done<KeyPage> done);

  // Has the versions whose time has come destroyed. Call it every so often: a
  // failure is logged, and the next call tries again.
  void DestroyDueKeys();

  // Whether keys of `algorithm` may be made and used.
  bool Allows(const Algorithm& algorithm) const;

 private:
  // New keys share a sync with their neighbours in the queue.
  struct NewKey {
    const Caller* caller;
    KeySpec spec;
    Done<KeyInfo> done;
  };
  using Job = absl::AnyInvocable<void()>;
  using Write = std::variant<NewKey, Job>;

  // Runs `work` if the caller is still waiting and the daemon is not sealed.
  template <typename Result, typename Work>
  Job JobFor(const Caller& caller, Done<Result> done, Work work);

  void AddAll(const std::vector<NewKey*>& keys);
  void ServeWrites();
  void ServeReads();

  Keyring& keyring_;
  std::unique_ptr<KeyMaker> maker_;
  std::unique_ptr<KeyChanger> changer_;
  std::atomic<bool> sweep_is_queued_ = false;
  FairQueue<Write> writes_;
  FairQueue<Job> reads_;
  std::unique_ptr<LockedThread> writer_;
  std::unique_ptr<LockedThread> reader_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_KEY_MANAGER_H_
