#include "client/cli/file_run.h"

#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <future>
#include <iostream>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <unordered_set>
#include <utility>
#include <vector>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "common/input_file.h"
#include "nlohmann/json.hpp"

namespace pqsign {
namespace {

constexpr std::string_view kSuffix = ".sig";
constexpr size_t kBatchFiles = 128;
constexpr uint64_t kBatchBytes = uint64_t{1} << 20;
constexpr unsigned kMostDefaultJobs = 16;

using Clock = std::chrono::steady_clock;
using Batch = std::span<FileTask>;

// A large file, or a pipe, is a batch of its own.
std::vector<Batch> Divide(Batch rest) {
  std::vector<Batch> batches;
  while (!rest.empty()) {
    size_t count = 0;
    uint64_t bytes = 0;
    for (; count < std::min(rest.size(), kBatchFiles); ++count) {
      bytes += rest[count].size.value_or(kBatchBytes + 1);
      if (bytes > kBatchBytes && count > 0) break;
    }
    batches.push_back(rest.first(count));
    rest = rest.subspan(count);
  }
  return batches;
}

// Two to a CPU, as each spends some time waiting for the daemon and the disk.
unsigned DefaultJobs() {
  cpu_set_t cpus;
  if (sched_getaffinity(0, sizeof(cpus), &cpus) != 0) return kMostDefaultJobs;
  return std::min<unsigned>(2 * CPU_COUNT(&cpus), kMostDefaultJobs);
}

// A line on standard error, if that is a terminal.
class ProgressLine {
 public:
  explicit ProgressLine(Batch tasks) : files_(tasks.size()) {
    for (const FileTask& task : tasks) bytes_ += task.size.value_or(0);
  }

  Clock::time_point due() const { return due_; }

  void Draw(size_t files, uint64_t bytes) {
    due_ = Clock::now() + kInterval;
    drawn_ = isatty(STDERR_FILENO) != 0;
    if (!drawn_) return;
    // A pipe has no size to go by.
    const std::string total =
        bytes <= bytes_ ? absl::StrCat(" of ", bytes_ >> 20U) : "";
    std::cerr << absl::StrFormat("%s%d of %d files, %d%s MiB", kClear, files,
                                 files_, bytes >> 20U, total);
  }

  void Clear() {
    if (std::exchange(drawn_, false)) std::cerr << kClear;
  }

 private:
  static constexpr std::chrono::milliseconds kInterval{200};
  static constexpr std::string_view kClear = "\r\x1b[K";

  size_t files_;
  uint64_t bytes_ = 0;
  Clock::time_point due_ = Clock::now() + kInterval;
  bool drawn_ = false;
};

std::string ToJson(const FileTask& task, std::string_view success,
                   std::string_view algorithm) {
  nlohmann::ordered_json json = {{"file", task.path},
                                 {"signature", task.signature_path},
                                 {"status", success}};
  if (!task.error.ok()) {
    json["status"] = "error";
    json["cause"] = task.error.message();
  } else if (!task.rejection.empty()) {
    json["status"] = "invalid";
    json["cause"] = task.rejection;
  } else {
    json["algorithm"] = algorithm;
    if (task.version != 0) json["version"] = task.version;
  }
  return json.dump(-1, ' ', /*ensure_ascii=*/true,
                   nlohmann::json::error_handler_t::replace);
}

// In a, a.sig and a.sig.sig, the last is a file like any other.
bool IsSignatureOfAnother(std::string_view path,
                          const std::unordered_set<std::string_view>& given) {
  bool is_signature = false;
  while (absl::ConsumeSuffix(&path, kSuffix) && given.contains(path)) {
    is_signature = !is_signature;
  }
  return is_signature;
}

}  // namespace

absl::StatusOr<std::vector<FileTask>> FileRun::Plan(
    const SignatureArguments& arguments) {
  const std::vector<std::string>& files = arguments.files;
  const std::unordered_set<std::string_view> given(files.begin(), files.end());
  if (files.size() != 1 &&
      (given.contains(kStandardStream) || !arguments.signature_file.empty())) {
    return absl::InvalidArgumentError(
        "with several files, each has its signature in FILE.sig, and none can "
        "be standard input");
  }
  std::vector<FileTask> tasks;
  for (const std::string& path : files) {
    if (IsSignatureOfAnother(path, given)) continue;
    FileTask& task = tasks.emplace_back(path, arguments.signature_file);
    const bool is_stream = path == kStandardStream;
    if (task.signature_path.empty()) {
      task.signature_path = is_stream ? path : absl::StrCat(path, kSuffix);
    }
    if (is_stream) continue;
    if (struct stat file = {}; stat(path.c_str(), &file) != 0) {
      task.error = absl::ErrnoToStatus(errno, path);
    } else if (S_ISDIR(file.st_mode)) {
      task.error = absl::ErrnoToStatus(EISDIR, path);
    } else if (S_ISREG(file.st_mode)) {
      task.size = file.st_size;
    }
  }
  return tasks;
}

absl::Status FileRun::Read(const FileTask& task, FileSink sink) {
  ABSL_ASSIGN_OR_RETURN(InputFile input, InputFile::Open(task.path));
  return input.ReadPieces([&](ByteView piece) {
    bytes_read_ += piece.size();
    return sink(piece);
  });
}

Outcome FileRun::Run(Batch tasks, std::string_view algorithm, Work work) {
  const std::vector<Batch> batches = Divide(tasks);
  std::vector<std::promise<void>> finished(batches.size());
  std::vector<std::future<void>> awaited;
  awaited.reserve(batches.size());
  for (auto& promise : finished) awaited.push_back(promise.get_future());

  std::mutex mutex;
  size_t next = 0;
  absl::Status given_up;
  const auto take_batches = [&] {
    std::unique_lock lock(mutex);
    while (next < batches.size()) {
      const size_t index = next++;
      if (given_up.ok()) {
        lock.unlock();
        const absl::Status status = work(batches[index]);
        lock.lock();
        given_up.Update(status);
      } else {
        for (FileTask& task : batches[index]) task.error.Update(given_up);
      }
      finished[index].set_value();
    }
  };
  std::vector<std::jthread> threads(
      std::min<size_t>(jobs_ == 0 ? DefaultJobs() : jobs_, batches.size()));
  for (std::jthread& thread : threads) thread = std::jthread(take_batches);

  ProgressLine progress(tasks);
  for (size_t i = 0; i < batches.size(); ++i) {
    do {
      if (Clock::now() >= progress.due()) progress.Draw(reported_, bytes_read_);
    } while (awaited[i].wait_until(progress.due()) !=
             std::future_status::ready);
    if (json_ || kind_ == Kind::kVerify ||
        !std::ranges::all_of(batches[i], &absl::Status::ok, &FileTask::error)) {
      progress.Clear();
    }
    for (const FileTask& task : batches[i]) Report(task, algorithm);
    std::cout.flush();
  }
  progress.Clear();
  return Conclude();
}

void FileRun::Report(const FileTask& task, std::string_view algorithm) {
  const bool signs = kind_ == Kind::kSign;
  if (json_) {
    std::cout << (reported_ == 0 ? "[" : ",\n ")
              << ToJson(task, signs ? "signed" : "valid", algorithm);
  }
  ++reported_;
  if (!task.error.ok()) {
    ++failed_;
    if (!unspoken_.ok() && unspoken_ != task.error) {
      Complain(unspoken_.message());
    }
    unspoken_ = task.error;
  } else if (!task.rejection.empty()) {
    ++rejected_;
    Complain(absl::StrCat(task.path,
                          ": the signature does not verify: ", task.rejection));
  } else if (!signs && !json_) {
    std::cout << Printable(task.path) << ": OK\n";
  }
}

Outcome FileRun::Conclude() {
  if (json_) std::cout << "]\n" << std::flush;
  if (failed_ == 0) {
    return rejected_ == 0 ? Verdict::kSuccess : Verdict::kNotVerified;
  }
  if (reported_ == 1) return unspoken_;
  Complain(unspoken_.message());
  return absl::UnknownError(
      absl::StrCat(failed_, " of ", reported_, " files were not ",
                   kind_ == Kind::kSign ? "signed" : "checked"));
}

}  // namespace pqsign
