#include "server/keys/key_manager.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "server/keys/key_info.h"
#include "server/keys/keyring.h"
#include "server/memory/locked_memory.h"
#include "server/memory/locked_thread.h"
#include "server/metrics/registry.h"
#include "server/queue/caller.h"

namespace pqsign {
namespace {

constexpr size_t kMostKeysPerSync = 64;

}  // namespace

KeyManager::KeyManager(Keyring& keyring, LockedMemory& memory,
                       Registry& registry)
    : keyring_(keyring),
      writes_(kMostKeysPerSync),
      reads_(1),
      writer_(std::make_unique<LockedThread>(memory, "key-writer",
                                             [this] { ServeWrites(); })),
      reader_(std::make_unique<LockedThread>(memory, "key-reader",
                                             [this] { ServeReads(); })) {
  registry.Gauge(kQueueDepth, {{"queue", "keys"}},
                 [this] { return writes_.size() + reads_.size(); });
}

KeyManager::~KeyManager() {
  writes_.Close();
  reads_.Close();
}

void KeyManager::Add(const Caller& caller, const KeySpec& spec,
                     Done<KeyInfo> done) {
  writes_.Push(caller.flow(), {&caller, spec, std::move(done)});
}

void KeyManager::Get(const Caller& caller, std::string_view name,
                     uint32_t version, Done<KeyInfo> done) {
  auto get = [this, &caller, name, version]() -> absl::StatusOr<KeyInfo> {
    ABSL_RETURN_IF_ERROR(caller.StillWaiting());
    ABSL_ASSIGN_OR_RETURN(KeyInfo info, keyring_.Describe(name));
    ABSL_RETURN_IF_ERROR(info.CheckVersion(version));
    return info;
  };
  reads_.Push(caller.flow(),
              [get, done = std::move(done)]() mutable { done(get()); });
}

void KeyManager::List(const Caller& caller, std::string after, size_t limit,
                      Done<KeyPage> done) {
  reads_.Push(caller.flow(), [this, &caller, after = std::move(after), limit,
                              done = std::move(done)]() mutable {
    const absl::Status waiting = caller.StillWaiting();
    done(waiting.ok() ? keyring_.List(after, limit) : waiting);
  });
}

bool KeyManager::Allows(const Algorithm& algorithm) const {
  return keyring_.CheckAllowed(algorithm).ok();
}

void KeyManager::ServeWrites() {
  for (std::vector<Write> turn; writes_.Take(turn);) {
    std::vector<KeySpec> specs;
    std::vector<Write*> wanted;
    for (Write& write : turn) {
      if (absl::Status waiting = write.caller->StillWaiting(); !waiting.ok()) {
        write.done(std::move(waiting));
        continue;
      }
      specs.push_back(write.spec);
      wanted.push_back(&write);
    }
    std::vector<absl::StatusOr<KeyInfo>> results = keyring_.Add(specs);
    for (size_t i = 0; i < wanted.size(); ++i) {
      wanted[i]->done(std::move(results[i]));
    }
  }
}

void KeyManager::ServeReads() {
  for (std::vector<Read> turn; reads_.Take(turn);) {
    for (Read& read : turn) read();
  }
}

}  // namespace pqsign
