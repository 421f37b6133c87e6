#include "server/keys/key_manager.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/keys/key_changer.h"
#include "server/keys/key_info.h"
#include "server/keys/key_maker.h"
#include "server/keys/keyring.h"
#include "server/keys/life_cycle.h"
#include "server/keys/root_key.h"
#include "server/memory/locked_memory.h"
#include "server/memory/locked_thread.h"
#include "server/metrics/registry.h"
#include "server/queue/caller.h"

namespace pqsign {
namespace {

constexpr size_t kMostKeysPerSync = 64;

}  // namespace

KeyManager::KeyManager(Keyring& keyring, AuditLog& audit, LockedMemory& memory,
                       Registry& registry, absl::Duration destroy_delay)
    : keyring_(keyring),
      maker_(std::make_unique<KeyMaker>(keyring, memory)),
      changer_(std::make_unique<KeyChanger>(keyring, audit, destroy_delay)),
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

template <typename Result, typename Work>
KeyManager::Job KeyManager::JobFor(const Caller& caller, Done<Result> done,
                                   Work work) {
  return [this, &caller, done = std::move(done),
          work = std::move(work)]() mutable {
    done([&]() -> absl::StatusOr<Result> {
      ABSL_RETURN_IF_ERROR(caller.StillWaiting());
      ABSL_ASSIGN_OR_RETURN(const RootKey::Hold hold,
                            keyring_.folder().root().Use());
      return work();
    }());
  };
}

void KeyManager::Add(const Caller& caller, const KeySpec& spec,
                     Done<KeyInfo> done) {
  writes_.Push(caller.flow(), NewKey{&caller, spec, std::move(done)});
}

void KeyManager::Rotate(const Caller& caller, std::string_view name,
                        uint32_t expected, Done<KeyInfo> done) {
  writes_.Push(caller.flow(),
               JobFor<KeyInfo>(caller, std::move(done), [=, this] {
                 return maker_->Rotate(name, expected);
               }));
}

void KeyManager::Change(const Caller& caller, std::string_view name,
                        uint32_t version, KeyChange change,
                        Done<std::vector<KeyInfo>> done) {
  writes_.Push(caller.flow(),
               JobFor<std::vector<KeyInfo>>(caller, std::move(done), [=, this] {
                 return changer_->Apply(name, version, change);
               }));
}

void KeyManager::GetWrappingKey(const Caller& caller, Done<std::string> done) {
  writes_.Push(caller.flow(),
               JobFor<std::string>(caller, std::move(done),
                                   [this] { return maker_->WrappingKey(); }));
}

void KeyManager::Get(const Caller& caller, std::string_view name,
                     uint32_t version, Done<KeyInfo> done) {
  reads_.Push(caller.flow(),
              JobFor<KeyInfo>(caller, std::move(done), [=, this] {
                return keyring_.Describe(name, version);
              }));
}

void KeyManager::List(const Caller& caller, std::string after, size_t limit,
                      Done<KeyPage> done) {
  reads_.Push(caller.flow(),
              JobFor<KeyPage>(caller, std::move(done),
                              [this, after = std::move(after), limit] {
                                return keyring_.records().ListKeys(after,
                                                                   limit);
                              }));
}

void KeyManager::ListVersions(const Caller& caller, std::string_view name,
                              int64_t before, size_t limit,
                              Done<KeyPage> done) {
  reads_.Push(caller.flow(),
              JobFor<KeyPage>(caller, std::move(done), [=, this] {
                return keyring_.records().ListVersions(name, before, limit);
              }));
}

void KeyManager::DestroyDueKeys() {
  if (sweep_is_queued_.exchange(true)) return;
  writes_.Push(Flow{}, Job([this] {
                 sweep_is_queued_ = false;
                 if (const auto hold = keyring_.folder().root().Use();
                     hold.ok()) {
                   changer_->DestroyDue().IgnoreError();
                 }
               }));
}

bool KeyManager::Allows(const Algorithm& algorithm) const {
  return keyring_.CheckAllowed(algorithm).ok();
}

void KeyManager::AddAll(const std::vector<NewKey*>& keys) {
  const absl::StatusOr<RootKey::Hold> hold = keyring_.folder().root().Use();
  std::vector<KeySpec> specs;
  std::vector<NewKey*> wanted;
  for (NewKey* key : keys) {
    absl::Status status = key->caller->StillWaiting();
    status.Update(hold.status());
    if (!status.ok()) {
      key->done(std::move(status));
      continue;
    }
    specs.push_back(key->spec);
    wanted.push_back(key);
  }
  if (wanted.empty()) return;
  std::vector<absl::StatusOr<KeyInfo>> results = maker_->Add(specs);
  for (size_t i = 0; i < wanted.size(); ++i) {
    wanted[i]->done(std::move(results[i]));
  }
}

void KeyManager::ServeWrites() {
  for (std::vector<Write> turn; writes_.Take(turn);) {
    std::vector<NewKey*> keys;
    for (Write& write : turn) {
      if (auto* key = std::get_if<NewKey>(&write)) {
        keys.push_back(key);
      } else {
        AddAll(std::exchange(keys, {}));
        std::get<Job>(write)();
      }
    }
    AddAll(keys);
  }
}

void KeyManager::ServeReads() {
  for (std::vector<Job> turn; reads_.Take(turn);) {
    for (Job& read : turn) read();
  }
}

}  // namespace pqsign
