// One run of sign or verify: it shares the files out among threads, in batches,
// shows progress, and reports on each file in the order given.

#ifndef PQSIGN_CLIENT_CLI_FILE_RUN_H_
#define PQSIGN_CLIENT_CLI_FILE_RUN_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "client/cli/signature.h"
#include "client/files.h"
#include "client/program.h"

namespace pqsign {

struct FileTask {
  std::string path;
  std::string signature_path;
  // Only of a regular file, which can be read twice.
  std::optional<uint64_t> size = {};

  // The outcome.
  absl::Status error = {};
  std::string rejection = {};  // Why the signature does not verify.
  uint32_t version = 0;        // Of the key, if it is known.
};

class FileRun {
 public:
  enum class Kind { kSign, kVerify };

  // Gives each task of a batch its outcome. Its error is one that every other
  // batch would meet too, and those not yet begun are given up.
  using Work = absl::FunctionRef<absl::Status(std::span<FileTask>)>;

  // Leaves out FILE.sig where FILE is given too, so that a pattern such as
  // dist/* means the same before and after signing. A task whose file is
  // missing already has its error.
  static absl::StatusOr<std::vector<FileTask>> Plan(
      const SignatureArguments& arguments);

  FileRun(Kind kind, const SignatureArguments& arguments)
      : kind_(kind), json_(arguments.json), jobs_(arguments.jobs) {}

  // Reads a file in pieces, and counts that as progress.
  absl::Status Read(const FileTask& task, FileSink sink);

  Outcome Run(std::span<FileTask> tasks, std::string_view algorithm, Work work);

 private:
  void Report(const FileTask& task, std::string_view algorithm);
  Outcome Conclude();

  Kind kind_;
  bool json_;
  unsigned jobs_;
  std::atomic<uint64_t> bytes_read_ = 0;
  size_t reported_ = 0;
  size_t failed_ = 0;
  size_t rejected_ = 0;
  absl::Status unspoken_;  // The last error, held back while it repeats.
};

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_CLI_FILE_RUN_H_
