#include "core/signature.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "core/bytes.h"
#include "core/composite/composite.h"
#include "core/composite/schemes.h"
#include "core/internal/errors.h"
#include "core/internal/kernels.h"
#include "core/internal/parameters.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/secret.h"

namespace pqsign {
namespace internal {

// Sorts jobs by algorithm and back end, and runs each group on its kernels.
class BatchRunner {
 public:
  template <class Job>
  static void Run(std::span<Job> jobs) {
    while (!jobs.empty()) {
      std::array<Job*, kMaxBatch> accepted;
      size_t count = 0;
      for (; count < kMaxBatch && !jobs.empty(); jobs = jobs.subspan(1)) {
        jobs.front().status = Prepare(jobs.front());
        if (jobs.front().status.ok()) accepted[count++] = &jobs.front();
      }
      for (std::span<Job*> rest(accepted.data(), count); !rest.empty();) {
        const VerifyingKey& key = PublicKeyOf(*rest.front());
        const auto others = std::ranges::partition(rest, [&](const Job* job) {
          return &PublicKeyOf(*job).algorithm() == &key.algorithm() &&
                 &PublicKeyOf(*job).kernels() == &key.kernels();
        });
        RunGroup(key.kernels(), CompositeOf(key.algorithm()),
                 std::span<Job*>(rest.begin(), others.begin()));
        rest = others;
      }
    }
  }

 private:
  static const VerifyingKey& PublicKeyOf(const VerifyJob& job) {
    return *job.key;
  }
  static const VerifyingKey& PublicKeyOf(const SignJob& job) {
    return job.key->verifying_key();
  }

  // Each resets the job's results, and says whether it can run.
  static absl::Status Prepare(VerifyJob& job) {
    job.valid = false;
    return job.message.CheckFits(job.key->algorithm());
  }

  static absl::Status Prepare(SignJob& job) {
    const Algorithm& algorithm = job.key->algorithm();
    job.report = {};
    if (job.signature.size() != algorithm.signature_size) {
      return WrongSize(algorithm.name, "signature buffer",
                       algorithm.signature_size, job.signature.size());
    }
    if (!job.randomness.fixed().empty() && !algorithm.can_be_deterministic) {
      return absl::InvalidArgumentError(
          absl::StrCat(algorithm.name, " cannot sign deterministically"));
    }
    return job.message.CheckFits(algorithm);
  }

  static void RunGroup(const SchemeKernels& kernels, const Composite* composite,
                       std::span<VerifyJob*> jobs) {
    std::array<VerifyTask, kMaxBatch> buffer;
    const std::span tasks = std::span(buffer).first(jobs.size());
    std::ranges::transform(jobs, tasks.begin(), [](VerifyJob* job) {
      return VerifyTask{&job->key->expanded(), &job->message.framed(),
                        job->signature.data(), job->signature.size(),
                        &job->valid};
    });
    if (composite == nullptr) {
      kernels.verify(tasks);
    } else {
      VerifyComposites(*composite, kernels, tasks);
    }
  }

  static void RunGroup(const SchemeKernels& kernels, const Composite* composite,
                       std::span<SignJob*> jobs) {
    std::array<SignTask, kMaxBatch> buffer;
    const std::span tasks = std::span(buffer).first(jobs.size());
    using FreshBytes = std::array<uint8_t, kMaxBatch * kSeedSize>;
    const size_t stack_size =
        std::max(kernels.sign_stack_size,
                 composite != nullptr ? kClassicalStackSize : 0);
    CallAndWipe(stack_size + sizeof(FreshBytes), [&] {
      FreshBytes fresh;
      size_t used = 0;
      std::ranges::transform(jobs, tasks.begin(), [&](SignJob* job) {
        const ByteView fixed = job->randomness.fixed();
        return SignTask{
            .key = &job->key->verifying_key().expanded(),
            .secret = job->key->secret_.get(),
            .message = &job->message.framed(),
            .rnd = fixed.empty() ? &fresh[kSeedSize * used++] : fixed.data(),
            .signature = job->signature.data(),
            .mu = job->mu.data(),
            .report = &job->report,
            .signature_size = job->signature.size(),
            .rnd_is_mask_seed = fixed.size() == kLongSeedSize};
      });
      FillRandom(std::span(fresh).first(kSeedSize * used));
      if (composite == nullptr) {
        kernels.sign(tasks);
      } else {
        SignComposites(*composite, kernels, tasks);
      }
    });
    for (size_t i = 0; i < jobs.size(); ++i) {
      SignJob& job = *jobs[i];
      job.signature = job.signature.first(tasks[i].signature_size);
      if (tasks[i].succeeded) continue;
      job.status =
          absl::InternalError(job.report.attempts < kMaxAttempts
                                  ? "the classical half failed to sign"
                                  : absl::StrCat("no signature came of ",
                                                 kMaxAttempts, " attempts"));
    }
  }
};

}  // namespace internal

Randomness Randomness::Deterministic() {
  return Randomness(internal::kZeroRnd);
}

void SignBatch(std::span<SignJob> jobs) { internal::BatchRunner::Run(jobs); }

absl::StatusOr<std::string> Sign(const SigningKey& key, const Message& message,
                                 Randomness randomness) {
  std::string signature(key.algorithm().signature_size, '\0');
  SignJob job = {&key, message, randomness, AsMutableBytes(signature)};
  SignBatch({&job, 1});
  if (!job.status.ok()) return job.status;
  signature.resize(job.signature.size());
  return signature;
}

void VerifyBatch(std::span<VerifyJob> jobs) {
  internal::BatchRunner::Run(jobs);
}

bool Verify(const VerifyingKey& key, const Message& message,
            ByteView signature) {
  VerifyJob job = {&key, message, signature};
  VerifyBatch({&job, 1});
  return job.valid;
}

}  // namespace pqsign
