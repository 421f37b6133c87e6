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
#include "core/internal/kernels.h"
#include "core/internal/parameters.h"
#include "core/internal/wrong_size.h"
#include "core/keys.h"
#include "core/message.h"
#include "core/secret.h"

namespace pqsign {
namespace internal {

// Sorts jobs by the kernels that their keys belong to, and runs each group.
class BatchRunner {
 public:
  template <class Job>
  static void Run(std::span<Job> jobs) {
    for (size_t first = 0; first < jobs.size(); first += kMaxBatch) {
      const size_t count = std::min(kMaxBatch, jobs.size() - first);
      std::array<Job*, kMaxBatch> sorted;
      for (size_t i = 0; i < count; ++i) sorted[i] = &jobs[first + i];
      for (std::span<Job*> rest(sorted.data(), count); !rest.empty();) {
        const SchemeKernels& kernels = KernelsOf(*rest.front()->key);
        const auto others = std::ranges::partition(rest, [&](const Job* job) {
          return &KernelsOf(*job->key) == &kernels;
        });
        RunGroup(kernels, std::span<Job*>(rest.begin(), others.begin()));
        rest = others;
      }
    }
  }

 private:
  static const SchemeKernels& KernelsOf(const VerifyingKey& key) {
    return key.kernels();
  }
  static const SchemeKernels& KernelsOf(const SigningKey& key) {
    return key.verifying_key().kernels();
  }

  static void RunGroup(const SchemeKernels& kernels,
                       std::span<VerifyJob*> jobs) {
    std::array<VerifyTask, kMaxBatch> tasks;
    std::ranges::transform(jobs, tasks.begin(), [](VerifyJob* job) {
      return VerifyTask{&job->key->expanded(), &job->message.framed(),
                        job->signature.data(), job->signature.size(),
                        &job->valid};
    });
    kernels.verify(std::span(tasks).first(jobs.size()));
  }

  static void RunGroup(const SchemeKernels& kernels, std::span<SignJob*> jobs) {
    const auto refused = std::ranges::partition(jobs, Accept);
    jobs = {jobs.begin(), refused.begin()};
    if (jobs.empty()) return;

    std::array<SignTask, kMaxBatch> tasks;
    using FreshBytes = std::array<uint8_t, kMaxBatch * kSeedSize>;
    CallAndWipe(kernels.sign_stack_size + sizeof(FreshBytes), [&] {
      FreshBytes fresh;
      size_t used = 0;
      std::ranges::transform(jobs, tasks.begin(), [&](SignJob* job) {
        const Randomness::Bytes* fixed = job->randomness.fixed();
        return SignTask{.key = &job->key->verifying_key().expanded(),
                        .secret = job->key->secret_.get(),
                        .message = &job->message.framed(),
                        .rnd = fixed != nullptr ? fixed->data()
                                                : &fresh[kSeedSize * used++],
                        .signature = job->signature.data(),
                        .mu = job->mu.data(),
                        .report = &job->report,
                        .signature_size = job->signature.size(),
.succeeded = false};
      });
      FillRandom(std::span(fresh).first(kSeedSize * used));
      kernels.sign(std::span(tasks).first(jobs.size()));
    });
    for (size_t i = 0; i < jobs.size(); ++i) {
      if (tasks[i].succeeded) continue;
      jobs[i]->status = absl::InternalError(absl::StrCat(
          "all ", kMaxAttempts, " signing attempts were rejected"));
    }
  }

  // Resets the job's results, and returns whether it can run.
  static bool Accept(SignJob* job) {
    const Algorithm& algorithm = job->key->algorithm();
    job->report = {};
    job->status =
        job->signature.size() == algorithm.signature_size
            ? absl::OkStatus()
            : WrongSize(algorithm.name, "signature buffer",
                        algorithm.signature_size, job->signature.size());
    return job->status.ok();
  }
};

}  // namespace internal

void SignBatch(std::span<SignJob> jobs) { internal::BatchRunner::Run(jobs); }

absl::StatusOr<std::string> Sign(const SigningKey& key, const Message& message,
                                 Randomness randomness) {
  std::string signature(key.algorithm().signature_size, '\0');
  SignJob job = {&key, message, randomness, AsMutableBytes(signature)};
  SignBatch({&job, 1});
  if (!job.status.ok()) return job.status;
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
