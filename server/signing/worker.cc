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

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "common/algorithm_use.h"
#include "core/algorithm.h"
#include "core/backend.h"
#include "core/bytes.h"
#include "core/kem.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/signature.h"
#include "server/keys/key_info.h"
#include "server/keys/keyring.h"
#include "server/memory/plan.h"
#include "server/metrics/registry.h"
#include "server/signing/task.h"
#include "server/signing/worker_metrics.h"

namespace pqsign {
namespace {

// Hashing this many bytes takes about as long as one signature.
constexpr size_t kBytesPerUnitOfWork = size_t{16} * 1024;

size_t Weigh(Operation* const& operation) {
  return 1 + operation->bytes_to_hash / kBytesPerUnitOfWork;
}

double Seconds(Task::Clock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

absl::Status CheckUse(const KeyInfo& key, const Operation& operation) {
  ABSL_RETURN_IF_ERROR(key.CheckVersion(operation.version));
  if (operation.algorithm != nullptr && operation.algorithm != key.algorithm) {
    return absl::InvalidArgumentError(
        absl::StrCat("the algorithm of key \"", key.name, "\" is ",
                     key.algorithm->name, ", not ", operation.algorithm->name));
  }
  ABSL_RETURN_IF_ERROR(CheckKind(*key.algorithm, operation.kind()));
  if (operation.deterministic && !key.allow_deterministic) {
    return absl::FailedPreconditionError(absl::StrCat(
        "key \"", key.name,
        "\" does not allow deterministic signing: it was made without "
        "allow_deterministic"));
  }
  return absl::OkStatus();
}

template <typename Key>
absl::StatusOr<PublicKey> ParseAs(const Operation& operation, Backend backend) {
  ABSL_ASSIGN_OR_RETURN(
      Key key, Key::Parse(*operation.algorithm, operation.public_key, backend));
  return PublicKey{operation.algorithm, std::move(key)};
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
  // Kept until the replies are on their way, so none follows a sealing's.
  const absl::StatusOr<RootKey::Hold> hold =
      workshop_.keyring.folder().root().Use();
  const Task* task = nullptr;
  absl::Status waiting;
  for (Operation* operation : turn) {
    if (std::exchange(task, operation->task) != operation->task) {
      waiting = task->caller_.StillWaiting();
    }
    if (!waiting.ok()) metrics_.Dropped();
    operation->status = waiting;
    if (!operation->key_name.empty()) operation->status.Update(hold.status());
    if (operation->status.ok()) operation->status = Prepare(*operation);
  }
  RunJobs(start);
  stored_keys_.clear();
  public_keys_.clear();
  // Before any reply, so that a caller who then scrapes sees its own work.
  metrics_.Flush();

  // An operation may be freed as soon as it is handed on or counted off.
  for (auto cold = cold_.begin(); Operation* operation : turn) {
    Task& owner = *operation->task;
    if (cold != cold_.end() && *cold == operation) {
      workshop_.cold_queue.Push(owner.caller_.flow(), *cold++);
    } else if (--owner.unfinished_ == 0) {
      owner.Done();
    }
  }
  cold_.clear();
}

absl::Status Worker::Prepare(Operation& operation) {
  if (operation.key_name.empty()) {
    ABSL_ASSIGN_OR_RETURN(const PublicKey* held, HoldPublicKey(operation));
    if (const auto* step = std::get_if<EncapsulateStep>(&operation.step)) {
      return RunKemStep(*step, std::get<EncapsulationKey>(held->key));
    }
    AddVerifyJob(operation, std::get<VerifyingKey>(held->key));
    return absl::OkStatus();
  }
  ABSL_ASSIGN_OR_RETURN(const ResidentKey* key, HoldStoredKey(operation));
  if (role_ == Role::kResidentKeys) metrics_.LookedUpStoredKey(key != nullptr);
  if (key != nullptr) return PrepareWithKey(operation, *key);
  cold_.push_back(&operation);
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
  if (stored_keys_.empty() || stored_keys_.back()->info.name != name) {
    Keyring::Resident key;
    if (role_ == Role::kColdKeys) {
      ABSL_ASSIGN_OR_RETURN(key, workshop_.keyring.Load(name));
    } else {
      key = workshop_.keyring.FindResident(name);
    }
    if (key == nullptr) return nullptr;
    stored_keys_.push_back(std::move(key));
  }
  return stored_keys_.back().get();
}

absl::StatusOr<const PublicKey*> Worker::HoldPublicKey(
    const Operation& operation) {
  ABSL_RETURN_IF_ERROR(CheckKind(*operation.algorithm, operation.kind()));
  ABSL_RETURN_IF_ERROR(workshop_.keyring.CheckAllowed(*operation.algorithm));
  const std::string_view encoded = AsText(operation.public_key);
  auto key = workshop_.public_keys.Find(encoded);
  const bool hit = key != nullptr && key->algorithm == operation.algorithm;
  metrics_.LookedUpPublicKey(hit);
  if (!hit) {
    ABSL_ASSIGN_OR_RETURN(
        PublicKey parsed,
        operation.kind() == Algorithm::Kind::kKem
            ? ParseAs<EncapsulationKey>(operation, workshop_.backend)
            : ParseAs<VerifyingKey>(operation, workshop_.backend));
    key = std::make_shared<const PublicKey>(std::move(parsed));
    workshop_.public_keys.Insert(encoded, key);
  }
  return public_keys_.emplace_back(std::move(key)).get();
}

void Worker::RunJobs(Task::Clock::time_point start) {
  if (!sign_jobs_.empty()) SignBatch(sign_jobs_);
  if (!verify_jobs_.empty()) VerifyBatch(verify_jobs_);
  const Task::Clock::time_point end = Task::Clock::now();
  metrics_.Computed(sign_jobs_.size() + verify_jobs_.size(),
                    Seconds(end - start));

  for (size_t i = 0; i < sign_jobs_.size(); ++i) {
    Operation& operation = *signing_[i];
    operation.status = sign_jobs_[i].status;
    if (!operation.status.ok()) continue;
    std::get<SignStep>(operation.step)
        .signature->resize(sign_jobs_[i].signature.size());
    std::get<SignStep>(operation.step).mu = sign_jobs_[i].mu;
    const Task::Clock::time_point submitted = operation.task->submitted_;
    metrics_.Waited(Seconds(start - submitted));
    metrics_.Signed(*operation.algorithm, sign_jobs_[i].report,
                    !operation.deterministic, Seconds(end - submitted));
  }
  for (size_t i = 0; i < verify_jobs_.size(); ++i) {
    Operation& operation = *verifying_[i];
    operation.status = verify_jobs_[i].status;
    if (!operation.status.ok()) continue;
    std::get<VerifyStep>(operation.step).valid = verify_jobs_[i].valid;
    metrics_.Waited(Seconds(start - operation.task->submitted_));
    metrics_.Verified(*operation.algorithm, verify_jobs_[i].valid);
  }
  sign_jobs_.clear();
  signing_.clear();
  verify_jobs_.clear();
  verifying_.clear();
}

}  // namespace pqsign
