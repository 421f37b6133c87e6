#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "client/cli/file_run.h"
#include "client/cli/signature.h"
#include "client/client.h"
#include "client/hashed_request.h"
#include "common/algorithm_use.h"
#include "common/input_file.h"
#include "core/message_hasher.h"
#include "core/signature.h"
#include "formats/public_key.h"

namespace pqsign {
namespace {

// A public key that may have signed.
struct Candidate {
  VerifyingKey key;
  std::string context;
  uint32_t version = 0;  // In the daemon.

  absl::StatusOr<MessageHasher> NewHasher() const {
    return MessageHasher::Create(key, AsBytes(context));
  }
};

// The keys to try, the newest first, and why a signature may fit none of them.
struct Candidates {
  std::vector<Candidate> keys;
  std::string mismatch = "it is for other contents, key or context";
};

// A file whose signature no candidate has accepted yet.
struct Claim {
  FileTask* task;
  WipedBytes signature;
};

// One claim, hashed under one candidate.
struct Check {
  const Claim* claim;
  const Candidate* candidate;
  MessageHasher hasher;

  void Accept(uint32_t version) const {
    claim->task->rejection.clear();
    claim->task->version = version;
  }
};

// Calls Accept on those that are valid. Its error is the daemon's.
using Judge = absl::FunctionRef<absl::Status(std::span<Check>)>;

absl::Status JudgeHere(std::span<Check> checks) {
  std::vector<VerifyJob> jobs;
  for (Check& check : checks) {
    jobs.push_back(
        {&check.candidate->key, check.hasher.Finish(), check.claim->signature});
  }
  VerifyBatch(jobs);
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (jobs[i].valid) checks[i].Accept(0);
  }
  return absl::OkStatus();
}

absl::Status JudgeInDaemon(const Client& client, std::string_view name,
                           std::span<Check> checks) {
  std::vector<v1::VerifyRequest> requests;
  for (Check& check : checks) {
    requests.push_back(HashedRequest<v1::VerifyRequest>(
        name, check.candidate->version, check.hasher.Finish()));
    requests.back().set_signature(AsText(check.claim->signature));
  }
  absl::Status refusal;
  const auto responses = client.VerifyAll(requests);
  for (size_t i = 0; i < checks.size(); ++i) {
    refusal.Update(responses[i].status());
    if (responses[i].ok() && responses[i]->valid()) {
      checks[i].Accept(responses[i]->version());
    }
  }
  return refusal;
}

// Gives nothing, and the task its outcome, if there is no signature to check.
std::optional<Claim> ReadClaim(FileTask& task, const Candidates& candidates) {
  const Algorithm& algorithm = candidates.keys.front().key.algorithm();
  if (!task.error.ok()) return std::nullopt;
  absl::StatusOr<WipedBytes> signature = ReadSmallFile(task.signature_path);
  if (absl::IsOutOfRange(signature.status())) {
    task.rejection = signature.status().message();
  } else if (!signature.ok()) {
    task.error = signature.status();
  } else if (signature->size() > algorithm.signature_size ||
             (signature->size() < algorithm.signature_size &&
              !algorithm.signature_size_varies)) {
    task.rejection =
        absl::StrCat(task.signature_path, " has ", signature->size(),
                     " bytes, and a raw ", algorithm.name, " signature has ",
                     algorithm.signature_size_varies ? "at most " : "",
                     algorithm.signature_size);
  } else {
    task.rejection = candidates.mismatch;
    return Claim{&task, *std::move(signature)};
  }
  return std::nullopt;
}

// Reads the claim's file once, and adds a check for each candidate.
void Hash(FileRun& run, const Claim& claim,
          std::span<const Candidate> candidates, std::vector<Check>& checks) {
  const size_t first = checks.size();
  for (const Candidate& candidate : candidates) {
    checks.emplace_back(&claim, &candidate, *candidate.NewHasher());
  }
  const std::span<Check> added = std::span(checks).subspan(first);
  claim.task->error = run.Read(*claim.task, [added](ByteView piece) {
    for (Check& check : added) check.hasher.Update(piece);
    return absl::OkStatus();
  });
  if (!claim.task->error.ok())
    checks.erase(checks.begin() + first, checks.end());
}

// Each candidate costs a hash of the file, so they take turns until one fits.
// A pipe can be read only once, and so is hashed for all of them.
absl::Status VerifyTasks(FileRun& run, std::span<FileTask> tasks,
                         const Candidates& candidates, Judge judge) {
  std::vector<Claim> claims;
  for (FileTask& task : tasks) {
    if (auto claim = ReadClaim(task, candidates)) {
      claims.push_back(*std::move(claim));
    }
  }
  std::span<const Candidate> rest = candidates.keys;
  const size_t turn = tasks.front().size ? 1 : rest.size();
  for (; !rest.empty() && !claims.empty(); rest = rest.subspan(turn)) {
    std::vector<Check> checks;
    for (const Claim& claim : claims)
      Hash(run, claim, rest.first(turn), checks);
    absl::Status refusal = judge(checks);
    std::erase_if(claims, [](const Claim& claim) {
      return claim.task->rejection.empty() || !claim.task->error.ok();
    });
    if (!refusal.ok()) {
      for (const Claim& claim : claims) claim.task->error = refusal;
      return refusal;
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Candidate> ReadCandidate(const SignatureArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const EncodedPublicKey encoded,
                        ReadPublicKey(arguments.public_key));
  ABSL_RETURN_IF_ERROR(CheckExperimental(
      *encoded.algorithm, arguments.allow_experimental, "pqsign verify"));
  ABSL_ASSIGN_OR_RETURN(
      const VerifyingKey key,
      VerifyingKey::Parse(*encoded.algorithm, AsBytes(encoded.raw)),
      AboutFile(arguments.public_key.path, _));
  return Candidate{key, arguments.context.value_or("")};
}

absl::StatusOr<Candidate> ToCandidate(const v1::Key& key,
                                      const SignatureArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const VerifyingKey public_key, ToVerifyingKey(key));
  return Candidate{public_key, arguments.context.value_or(key.context()),
                   key.version()};
}

// The versions that may have signed.
absl::StatusOr<Candidates> FindCandidates(const Client& client,
                                          const SignatureArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(const v1::Key named,
                        client.GetKey(arguments.key, arguments.version));
  Candidates candidates;
  ABSL_ASSIGN_OR_RETURN(Candidate first, ToCandidate(named, arguments));
  // A digest is the same for every version, so the daemon can try them all.
  const bool takes_mu = first.key.algorithm().takes_mu;
  if (!takes_mu) first.version = arguments.version;
  std::vector<v1::Key> in_force;
  if (arguments.version != 0) {
    absl::StrAppend(&candidates.mismatch, ", or by a version other than ",
                    arguments.version);
  } else if (named.version() > 1) {
    uint32_t enabled = 0;
    absl::Status listed =
        client.ListKeyVersions(arguments.key, [&](const v1::Key& key) {
          if (key.state() != v1::Key::STATE_ENABLED) return;
          ++enabled;
          if (takes_mu) in_force.push_back(key);
        });
    // Without mu, the list only explains a mismatch.
    if (takes_mu && !listed.ok()) return listed;
    if (listed.ok() && enabled < named.version()) {
      candidates.mismatch += ", or by a version that is disabled or destroyed";
    }
  }
  for (const v1::Key& key : in_force) {
    ABSL_ASSIGN_OR_RETURN(Candidate candidate, ToCandidate(key, arguments));
    candidates.keys.push_back(std::move(candidate));
  }
  // If this one is not in force, the daemon will say so.
  if (candidates.keys.empty()) candidates.keys.push_back(std::move(first));
  return candidates;
}

}  // namespace

Outcome VerifyFiles(const ConnectionOptions& daemon,
                    const SignatureArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(std::vector<FileTask> tasks, FileRun::Plan(arguments));
  const std::array inputs = {tasks.front().path, tasks.front().signature_path,
                             arguments.public_key.path};
  if (std::ranges::count(inputs, kStandardStream) > 1) {
    return absl::InvalidArgumentError(
        "only one of FILE, --signature and --public-key can come from standard "
        "input: name a file for the others");
  }
  FileRun run(FileRun::Kind::kVerify, arguments);
  const auto verify = [&](const Candidates& candidates,
                          Judge judge) -> Outcome {
    const Candidate& newest = candidates.keys.front();
    ABSL_RETURN_IF_ERROR(newest.NewHasher().status());
    return run.Run(tasks, newest.key.algorithm().name,
                   [&](std::span<FileTask> batch) {
                     return VerifyTasks(run, batch, candidates, judge);
                   });
  };
  if (!arguments.public_key.path.empty()) {
    ABSL_ASSIGN_OR_RETURN(const Candidate candidate, ReadCandidate(arguments));
    return verify({.keys = {candidate}}, JudgeHere);
  }
  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  ABSL_ASSIGN_OR_RETURN(const Candidates candidates,
                        FindCandidates(client, arguments));
  return verify(candidates, [&](std::span<Check> checks) {
    return JudgeInDaemon(client, arguments.key, checks);
  });
}

}  // namespace pqsign
