// The way in to the keyring for calls about keys. It does their work on two
// locked threads, so a slow disk holds up neither gRPC nor signing.

#ifndef PQSIGN_SERVER_KEYS_KEY_MANAGER_H_
#define PQSIGN_SERVER_KEYS_KEY_MANAGER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "core/algorithm.h"
#include "server/keys/key_info.h"
#include "server/queue/caller.h"
#include "server/queue/fair_queue.h"

namespace pqsign {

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

  KeyManager(Keyring& keyring, LockedMemory& memory, Registry& registry);

  // Finishes what is queued.
  ~KeyManager();

  void Add(const Caller& caller, const KeySpec& spec, Done<KeyInfo> done);
  void Get(const Caller& caller, std::string_view name, uint32_t version,
           Done<KeyInfo> done);
  void List(const Caller& caller, std::string after, size_t limit,
            Done<KeyPage> done);

  // Whether keys of `algorithm` may be made and used.
  bool Allows(const Algorithm& algorithm) const;

 private:
  struct Write {
    const Caller* caller;
    KeySpec spec;
    Done<KeyInfo> done;
  };
  using Read = absl::AnyInvocable<void()>;

  void ServeWrites();
  void ServeReads();

  Keyring& keyring_;
  FairQueue<Write> writes_;
  FairQueue<Read> reads_;
  std::unique_ptr<LockedThread> writer_;
  std::unique_ptr<LockedThread> reader_;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_KEYS_KEY_MANAGER_H_
