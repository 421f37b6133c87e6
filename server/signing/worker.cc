#include "server/signing/worker.h"

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/log/log.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/algorithm.h"
#include "core/algorithm_kind.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/kem.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/secret.h"
#include "core/signature.h"
#include "server/keys/key_info.h"
#include "server/keys/keyring.h"
#include "server/memory/plan.h"
#include "server/metrics/registry.h"
#include "server/signing/key_use.h"
#include "server/signing/task.h"
#include "server/signing/worker_metrics.h"

namespace pqsign {
namespace {

// Hashing this many bytes takes about as long as one signature.
constexpr size_t kBytesPerUnitOfWork = size_t{16} * 1024;

// Sealing and changes to keys wait for a turn to end, and other turns wait for
// them. So trying many versions on one message is spread over turns.
constexpr std::chrono::milliseconds kLongestTrying(50);

size_t Weigh(Operation* const& operation) {
  return 1 + operation->bytes_to_hash / kBytesPerUnitOfWork;
}

double Seconds(Task::Clock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

template <typename Key>
absl::StatusOr<PublicKey> ParseAs(const Algorithm& algorithm, ByteView encoded,
                                  Backend backend) {
  ABSL_ASSIGN_OR_RETURN(Key key, Key::Parse(algorithm, encoded, backend));
  return PublicKey{&algorithm, std::move(key)};
}

}  // namespace

Workshop::Workshop(Keyring& keyring, Backend backend, size_t cached_public_keys,
                   Registry& registry)
    : keyring(keyring),
      backend(backend),
      public_keys(cached_public_keys),
      queue(MemoryPlan::kTurnSize, Weigh),
      cold_queue(MemoryPlan::kTurnSize, Weigh) {
  registry.Gauge(kQueueDepth, {{"queue", "signing"}},
                 [this] { return queue.size(); });
  registry.Gauge(kQueueDepth, {{"queue", "cold"}},
                 [this] { return cold_queue.size(); });
  registry.Gauge(kCacheEntries, {{"cache", kStoredKeyCache}},
                 [&keyring] { return keyring.resident_count(); });
  registry.Gauge(kCacheEntries, {{"cache", kPublicKeyCache}},
                 [this] { return public_keys.size(); });
}

Worker::Worker(Workshop& workshop, Role role, Registry& registry)
    : workshop_(workshop), role_(role), metrics_(registry) {}

void Worker::Run() {
  auto& queue =
      role_ == Role::kColdKeys ? workshop_.cold_queue : workshop_.queue;
  for (std::vector<Operation*> turn; queue.Take(turn);) Serve(turn);
}

void Worker::Serve(std::span<Operation* const> turn) {
  const Task::Clock::time_point start = Task::Clock::now();
  // Both are kept until the turn's calls are on record, so that these come
  // before the record of a sealing, or of a change to their key.
  const absl::StatusOr<RootKey::Hold> hold =
      workshop_.keyring.folder().root().Use();
  const Keyring::Use use(workshop_.keyring);
  PrepareAll(turn,
             hold.ok() ? workshop_.keyring.lease().Check() : hold.status());
  RunJobs(start);
  stored_keys_.clear();
  public_keys_.clear();
  try_until_.reset();
  // Before any reply, so that a caller who then scrapes sees its own work.
  metrics_.Flush();

  // An operation may be freed as soon as it is handed on or counted off.
  for (Operation* operation : turn) {
    Task& owner = *operation->task;
    if (std::exchange(operation->needs_store, false)) {
      workshop_.cold_queue.Push(owner.caller_.flow(), operation);
    } else if (--owner.unfinished_ == 0) {
      owner.Done();
    }
  }
}

void Worker::PrepareAll(std::span<Operation* const> turn,
                        const absl::Status& keys_usable) {
  const Task* task = nullptr;
  absl::Status waiting;
  for (Operation* operation : turn) {
    if (std::exchange(task, operation->task) != operation->task) {
      waiting = task->caller_.StillWaiting();
    }
    if (!waiting.ok()) metrics_.Dropped();
    operation->status = waiting;
    if (!operation->key_name.empty()) operation->status.Update(keys_usable);
    if (operation->status.ok()) operation->status = Prepare(*operation);
  }
}

absl::Status Worker::Prepare(Operation& operation) {
  if (operation.key_name.empty()) return PrepareWithPublicKey(operation);
  const absl::StatusOr<const ResidentKey*> key = HoldStoredKey(operation);
  if (role_ == Role::kResidentKeys) {
    metrics_.LookedUpStoredKey(*key != nullptr);
    operation.needs_store = *key == nullptr;
    if (operation.needs_store) return absl::OkStatus();
  }
  // Only the store knows whether another replica has just rotated it.
  if (std::holds_alternative<DecapsulateStep>(operation.step) &&
      operation.version == kNewestVersion && workshop_.keyring.has_replicas()) {
    operation.needs_store = role_ == Role::kResidentKeys;
    if (operation.needs_store) return absl::OkStatus();
    ABSL_ASSIGN_OR_RETURN(const KeyInfo newest,
                          workshop_.keyring.records().Describe(
                              operation.key_name, kNewestVersion));
    ABSL_RETURN_IF_ERROR(CheckUse(newest, operation));
  }
  auto* verify = std::get_if<VerifyStep>(&operation.step);
  if (verify != nullptr && operation.version == kWholeKey) {
    // Another replica may have rotated it a moment ago.
    verify->has_other_versions = !key.ok() || (*key)->info.version > 1 ||
                                 workshop_.keyring.has_replicas();
    if (verify->has_other_versions && role_ == Role::kColdKeys) {
      return VerifyWithEachVersion(operation);
    }
  }
  return key.ok() ? PrepareWithKey(operation, **key) : key.status();
}

absl::Status Worker::PrepareWithPublicKey(Operation& operation) {
  ABSL_RETURN_IF_ERROR(CheckKind(*operation.algorithm, operation.kind()));
  ABSL_ASSIGN_OR_RETURN(
      auto found, FindPublicKey(*operation.algorithm, operation.public_key));
  const PublicKey& held = *public_keys_.emplace_back(std::move(found));
  if (const auto* step = std::get_if<EncapsulateStep>(&operation.step)) {
    return RunKemStep(*step, std::get<EncapsulationKey>(held.key));
  }
  AddVerifyJob(operation, std::get<VerifyingKey>(held.key));
  return absl::OkStatus();
}

bool Worker::HasTriedForLong() const {
  return try_until_ && Task::Clock::now() > *try_until_;
}

// It expands only public keys, so old versions push no key out of the arena.
absl::Status Worker::VerifyWithEachVersion(Operation& operation) {
  operation.needs_store = HasTriedForLong();
  if (operation.needs_store) return absl::OkStatus();
  Records& records = workshop_.keyring.records();
  ABSL_ASSIGN_OR_RETURN(const KeyPage versions,
                        records.ListLiveVersions(operation.key_name));
  auto& verify = std::get<VerifyStep>(operation.step);
  bool any_enabled = false;
  for (const KeyInfo& info : versions.keys) {
    if (info.state != KeyState::kEnabled) continue;
    any_enabled = true;
    if (verify.last_tried && info.version >= *verify.last_tried) continue;
    operation.needs_store = HasTriedForLong();
    if (operation.needs_store) return absl::OkStatus();
    if (!try_until_) try_until_ = Task::Clock::now() + kLongestTrying;
    ABSL_RETURN_IF_ERROR(CheckUse(info, operation));
    ABSL_RETURN_IF_ERROR(verify.message.CheckFits(*info.algorithm));
    ABSL_ASSIGN_OR_RETURN(
        const auto found,
        FindPublicKey(*info.algorithm, AsBytes(info.public_key)));
    verify.last_tried = info.version;
    operation.algorithm = info.algorithm;
    verify.valid = Verify(std::get<VerifyingKey>(found->key), verify.message,
                          verify.signature);
    if (verify.valid) break;
  }
  if (!verify.valid && !versions.unusable.empty()) {
    return versions.unusable.front().cause;  // That one may have signed.
  }
  if (!any_enabled) {
    return absl::FailedPreconditionError(absl::StrCat(
        "key \"", operation.key_name, "\" has no enabled version"));
  }
  operation.version = verify.last_tried.value_or(kWholeKey);
  metrics_.Verified(*operation.algorithm, verify.valid);
  return absl::OkStatus();
}

absl::Status Worker::PrepareWithKey(Operation& operation,
                                    const ResidentKey& key) {
  ABSL_RETURN_IF_ERROR(CheckUse(key.info, operation));
  operation.version = key.info.version;
  operation.algorithm = key.info.algorithm;

  if (const auto* step = std::get_if<EncapsulateStep>(&operation.step)) {
    return RunKemStep(*step, key.key.decapsulation_key().encapsulation_key());
  }
  if (const auto* step = std::get_if<DecapsulateStep>(&operation.step)) {
    return RunKemStep(*step, key.key.decapsulation_key());
  }
  const SigningKey& signer = key.key.signing_key();
  if (const auto* sign = std::get_if<SignStep>(&operation.step)) {
    sign->signature->resize(key.info.algorithm->signature_size);
    sign_jobs_.push_back({.key = &signer,
                          .message = sign->message,
                          .randomness = operation.deterministic
                                            ? Randomness::Deterministic()
                                            : Randomness::Hedged(),
                          .signature = AsMutableBytes(*sign->signature)});
    if (key.info.settings.verify_after_sign) {
      to_check_.emplace_back(signing_.size(), &key);
    }
    signing_.push_back(&operation);
  } else if (const auto* hash = std::get_if<HashStep>(&operation.step)) {
    std::optional<MessageHasher>& hasher = *hash->hasher;
    if (!hasher) {
      ABSL_ASSIGN_OR_RETURN(
          hasher, MessageHasher::Create(signer.verifying_key(), hash->context));
    }
    hasher->Update(hash->piece);
  } else {
    AddVerifyJob(operation, signer.verifying_key());
  }
  return absl::OkStatus();
}

void Worker::AddVerifyJob(Operation& operation, const VerifyingKey& key) {
  const auto& verify = std::get<VerifyStep>(operation.step);
  verify_jobs_.push_back(
      {.key = &key, .message = verify.message, .signature = verify.signature});
  verifying_.push_back(&operation);
}

absl::Status Worker::RunKemStep(const EncapsulateStep& step,
                                const EncapsulationKey& key) {
  step.ciphertext->resize(key.algorithm().ciphertext_size);
  step.shared_secret->resize(key.algorithm().shared_secret_size);
  ABSL_RETURN_IF_ERROR(Encapsulate(key, AsMutableBytes(*step.ciphertext),
                                   AsMutableBytes(*step.shared_secret)));
  metrics_.Encapsulated(key.algorithm());
  return absl::OkStatus();
}

absl::Status Worker::RunKemStep(const DecapsulateStep& step,
                                const DecapsulationKey& key) {
  step.shared_secret->resize(key.algorithm().shared_secret_size);
  ABSL_RETURN_IF_ERROR(
      Decapsulate(key, step.ciphertext, AsMutableBytes(*step.shared_secret)));
  metrics_.Decapsulated(key.algorithm());
  return absl::OkStatus();
}

absl::StatusOr<const ResidentKey*> Worker::HoldStoredKey(
    const Operation& operation) {
  // Neighbours mostly share a key, and then they share one visit to the cache.
  const std::string_view name = operation.key_name;
  if (stored_keys_.empty() ||
      !stored_keys_.back()->Is(name, operation.version)) {
    Keyring::Resident key;
    if (role_ == Role::kColdKeys) {
      ABSL_ASSIGN_OR_RETURN(key,
                            workshop_.keyring.Load(name, operation.version));
    } else {
      key = workshop_.keyring.FindResident(name, operation.version);
    }
    if (key == nullptr) return nullptr;
    stored_keys_.push_back(std::move(key));
  }
  return stored_keys_.back().get();
}

absl::StatusOr<LruCache<PublicKey>::Pointer> Worker::FindPublicKey(
    const Algorithm& algorithm, ByteView encoded) {
  ABSL_RETURN_IF_ERROR(workshop_.keyring.CheckAllowed(algorithm));
  auto key = workshop_.public_keys.Find(AsText(encoded));
  const bool hit = key != nullptr && key->algorithm == &algorithm;
  metrics_.LookedUpPublicKey(hit);
  if (hit) return key;
  ABSL_ASSIGN_OR_RETURN(
      PublicKey parsed,
      algorithm.kind == Algorithm::Kind::kKem
          ? ParseAs<EncapsulationKey>(algorithm, encoded, workshop_.backend)
          : ParseAs<VerifyingKey>(algorithm, encoded, workshop_.backend));
  key = std::make_shared<const PublicKey>(std::move(parsed));
  workshop_.public_keys.Insert(AsText(encoded), key);
  return key;
}

// A faulty signature can give away the key, so it must not leave.
void Worker::CheckSignatures() {
  std::vector<VerifyJob> checks;
  for (const auto& [index, key] : to_check_) {
    const SignJob& job = sign_jobs_[index];
    checks.push_back({&job.key->verifying_key(), job.message, job.signature});
  }
  VerifyBatch(checks);
  for (auto check = checks.begin(); const auto& [index, key] : to_check_) {
    SignJob& job = sign_jobs_[index];
    if (check++->valid || !job.status.ok()) continue;
    Wipe(job.signature);
    job.status = absl::InternalError(absl::StrCat(
        "a signature by key \"", key->info.name,
        "\" did not verify, and was withheld. Suspect the hardware"));
    LOG_EVERY_N_SEC(ERROR, 1) << job.status.message();
    metrics_.WithheldSignature();
    workshop_.keyring.Drop(*key);  // The fault may be in the expanded key.
  }
  to_check_.clear();
}

void Worker::RunJobs(Task::Clock::time_point start) {
  if (!sign_jobs_.empty()) SignBatch(sign_jobs_);
  if (!to_check_.empty()) CheckSignatures();
  if (!verify_jobs_.empty()) VerifyBatch(verify_jobs_);
  const Task::Clock::time_point end = Task::Clock::now();
  metrics_.Computed(sign_jobs_.size() + verify_jobs_.size(),
                    Seconds(end - start));

  for (size_t i = 0; i < sign_jobs_.size(); ++i) {
    Operation& operation = *signing_[i];
    operation.status = sign_jobs_[i].status;
    if (!operation.status.ok()) continue;
    auto& sign = std::get<SignStep>(operation.step);
    sign.signature->resize(sign_jobs_[i].signature.size());
    sign.mu = sign_jobs_[i].mu;
    const Task::Clock::time_point submitted = operation.task->submitted_;
    metrics_.Waited(Seconds(start - submitted));
    metrics_.Signed(*operation.algorithm, sign_jobs_[i].report,
                    !operation.deterministic, Seconds(end - submitted));
  }
  for (size_t i = 0; i < verify_jobs_.size(); ++i) {
    Operation& operation = *verifying_[i];
    operation.status = verify_jobs_[i].status;
    if (!operation.status.ok()) continue;
    auto& verify = std::get<VerifyStep>(operation.step);
    verify.valid = verify_jobs_[i].valid;
    if (!verify.valid && verify.has_other_versions) {
      operation.version = kWholeKey;
      operation.needs_store = true;
      continue;
    }
    metrics_.Waited(Seconds(start - operation.task->submitted_));
    metrics_.Verified(*operation.algorithm, verify_jobs_[i].valid);
  }
  sign_jobs_.clear();
  signing_.clear();
  verify_jobs_.clear();
  verifying_.clear();
}

}  // namespace pqsign
