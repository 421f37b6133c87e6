#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "client/cli/file_run.h"
#include "client/cli/signature.h"
#include "client/client.h"
#include "client/files.h"
#include "client/hashed_request.h"
#include "common/input_file.h"
#include "common/limits.h"
#include "core/algorithm.h"
#include "core/message_hasher.h"
#include "core/signature.h"

namespace pqsign {
namespace {

// Where the daemon must see the message, a file up to this size goes in a
// batch, and a larger one is uploaded.
constexpr uint64_t kLargestInBatch = uint64_t{256} << 10;

// A signature whose size varies is within this of its largest.
constexpr size_t kSizeSpread = 128;

bool IsSignatureSize(uint64_t size) {
  return std::ranges::any_of(Algorithms(), [size](const Algorithm& algorithm) {
    const size_t most = algorithm.signature_size;
    const size_t slack = algorithm.signature_size_varies ? kSizeSpread : 0;
    return size <= most && size >= most - slack;
  });
}

// FILE.sig passes for an earlier run's. If its size says otherwise, it is one
// of the user's files, such as another tool's signature.
absl::Status CheckNotForeign(const std::string& path) {
  std::error_code missing;
  const uint64_t size = std::filesystem::file_size(path, missing);
  if (missing || size == 0 || IsSignatureSize(size)) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      path,
      ": by its size it is no signature of pqsign's, so it was kept. "
      "Move it, or give --output"));
}

// Fails each task whose signature cannot be written, before any is made.
void CheckOutputs(std::span<FileTask> tasks, Naming naming) {
  std::set<FileId> inputs;
  for (const FileTask& task : tasks) {
    if (const auto id = InputId(task.path)) inputs.insert(*id);
  }
  for (FileTask& task : tasks) {
    if (!task.error.ok()) continue;
    const auto output = OutputId(task.signature_path);
    task.error =
        output && inputs.contains(*output)
            ? absl::InvalidArgumentError(absl::StrCat(
                  task.signature_path,
                  ": the signature would overwrite a file to be signed"))
            : CheckBinaryOutput(task.signature_path, naming);
    if (naming == Naming::kDerived && task.path != kStandardStream) {
      task.error.Update(CheckNotForeign(task.signature_path));
    }
  }
}

// Every request names the version that was looked up at the start, so a
// rotation in mid-run changes nothing.
class Signer {
 public:
  Signer(const Client& client, const SignatureArguments& arguments,
         const v1::GetKeyResponse& found, VerifyingKey key, FileRun& run)
      : client_(client),
        key_(std::move(key)),
        sends_message_(MustSendMessage(key_.algorithm(), found.signs_mu())),
        naming_(NamingOf(arguments.signature_file)),
        run_(run) {
    header_.set_key(found.key().name());
    header_.set_version(found.key().version());
    header_.set_context(arguments.context.value_or(found.key().context()));
    header_.set_deterministic(arguments.deterministic);
  }

  absl::StatusOr<MessageHasher> NewHasher() const {
    return MessageHasher::Create(key_, AsBytes(header_.context()));
  }

  absl::Status SignBatch(std::span<FileTask> tasks) const {
    std::vector<Item> items;
    std::vector<size_t> batched;
    std::vector<v1::SignRequest> requests;
    for (FileTask& task : tasks) {
      if (!task.error.ok()) continue;
      Item& item = items.emplace_back(&task, *NewHasher());
      if (sends_message_ && (!task.size || *task.size > kLargestInBatch)) {
        item.response = Upload(item);
      } else if (auto request = RequestFor(item); request.ok()) {
        batched.push_back(items.size() - 1);
        requests.push_back(*std::move(request));
      } else {
        task.error = request.status();
      }
    }
    auto responses = client_.SignAll(requests);
    for (size_t i = 0; i < batched.size(); ++i) {
      items[batched[i]].response = std::move(responses[i]);
    }
    absl::Status refusal;
    for (Item& item : items) {
      if (item.task->error.ok()) {
        item.task->error = item.response.status();
        refusal.Update(item.task->error);
      }
    }
    std::erase_if(items, [](Item& item) { return !item.task->error.ok(); });
    CheckAndWrite(items);
    return refusal;
  }

 private:
  struct Item {
    FileTask* task;
    MessageHasher hasher;  // Always fed, to check the signature.
    absl::StatusOr<v1::SignResponse> response = absl::UnknownError("not sent");
  };

  absl::Status Hash(Item& item, FileSink also) const {
    return run_.Read(*item.task, [&](ByteView piece) {
      item.hasher.Update(piece);
      return also(piece);
    });
  }

  absl::StatusOr<v1::SignRequest> RequestFor(Item& item) const {
    std::string message;
    ABSL_RETURN_IF_ERROR(Hash(item, [&](ByteView piece) {
      if (sends_message_) message += AsText(piece);
      return message.size() <= kMaxMessageSize
                 ? absl::OkStatus()
                 : absl::AbortedError(absl::StrCat(
                       item.task->path, ": it grew while it was being read"));
    }));
    auto request = HashedRequest<v1::SignRequest>(
        header_.key(), header_.version(), item.hasher.Finish());
    if (sends_message_) {
      request.set_message(std::move(message));  // In place of mu.
      request.set_context(header_.context());
    }
    request.set_deterministic(header_.deterministic());
    return request;
  }

  // An error in reading is the task's, and any other is returned.
  absl::StatusOr<v1::SignResponse> Upload(Item& item) const {
    const auto source = [&](Client::Sink sink) {
      item.hasher = *NewHasher();
      absl::Status sent;
      absl::Status read =
          Hash(item, [&](ByteView piece) { return sent = sink(piece); });
      if (sent.ok()) item.task->error = read;
      return read;
    };
    return client_.SignChunked(header_, source,
                               item.task->size ? Client::Reading::kRepeatable
                                               : Client::Reading::kOnce);
  }

  void CheckAndWrite(std::span<Item> items) const {
    std::vector<VerifyJob> checks;
    for (Item& item : items) {
      checks.push_back(
          {&key_, item.hasher.Finish(), AsBytes(item.response->signature())});
    }
    VerifyBatch(checks);
    std::vector<Replacement> files;
    for (size_t i = 0; i < items.size(); ++i) {
      FileTask& task = *items[i].task;
      task.version = header_.version();
      // A faulty signature can give away the key, so it must not be published.
      if (checks[i].valid) {
        files.push_back(
            {task.signature_path, checks[i].signature, &task.error});
      } else {
        task.error = absl::InternalError(
            absl::StrCat(task.path,
                         ": the daemon's signature does not verify, so it was "
                         "not written"));
      }
    }
    ReplaceFiles(files, naming_);
  }

  const Client& client_;
  VerifyingKey key_;
  bool sends_message_;
  Naming naming_;
  FileRun& run_;
  v1::SignChunkedRequest::Header header_;
};

}  // namespace

Outcome SignFiles(const ConnectionOptions& daemon,
                  const SignatureArguments& arguments) {
  ABSL_ASSIGN_OR_RETURN(std::vector<FileTask> tasks, FileRun::Plan(arguments));
  if (arguments.json && tasks.front().signature_path == kStandardStream) {
    return absl::InvalidArgumentError(
        "--json takes standard output, so name a file with --output");
  }
  CheckOutputs(tasks, NamingOf(arguments.signature_file));

  ABSL_ASSIGN_OR_RETURN(const Client client, Client::Create(daemon));
  ABSL_ASSIGN_OR_RETURN(
      const v1::GetKeyResponse found,
      client.GetKeyToSignWith(arguments.key, arguments.version));
  ABSL_ASSIGN_OR_RETURN(const VerifyingKey key, ToVerifyingKey(found.key()));
  FileRun run(FileRun::Kind::kSign, arguments);
  const Signer signer(client, arguments, found, key, run);
  ABSL_RETURN_IF_ERROR(signer.NewHasher().status());
  return run.Run(tasks, key.algorithm().name, [&](std::span<FileTask> batch) {
    return signer.SignBatch(batch);
  });
}

}  // namespace pqsign
