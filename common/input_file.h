// Reading files and standard input. Every error starts with the file's name.

#ifndef PQSIGN_COMMON_INPUT_FILE_H_
#define PQSIGN_COMMON_INPUT_FILE_H_

#include <cstddef>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "common/wiped_bytes.h"
#include "core/bytes.h"

namespace pqsign {

// The path that stands for standard input or standard output.
inline constexpr std::string_view kStandardStream = "-";

// Far more than any key, signature or bundle of certificates needs.
inline constexpr size_t kMaxSmallFileSize = size_t{1} << 20;

// Puts a file's name before the message of `status`.
absl::Status AboutFile(std::string_view path, const absl::Status& status);

// A file or pipe that is read once, with no buffer of the C library's between.
class InputFile {
 public:
  static absl::StatusOr<InputFile> Open(const std::string& path);

  // Passes on the rest of the file in pieces, in constant memory. Stops at the
  // first error, whether from reading or from `consume`.
  absl::Status ReadPieces(absl::FunctionRef<absl::Status(ByteView)> consume);

 private:
  using Handle = std::unique_ptr<FILE, int (*)(FILE*)>;

  InputFile(std::string path, Handle file);

  std::string path_;
  Handle file_;
};

// Leaves no copy of the contents behind. Fails with OutOfRange as soon as it
// has read more than kMaxSmallFileSize.
absl::StatusOr<WipedBytes> ReadSmallFile(const std::string& path);

}  // namespace pqsign

#endif  // PQSIGN_COMMON_INPUT_FILE_H_
