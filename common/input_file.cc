#include "common/input_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"

namespace pqsign {
namespace {

// Stays in the second-level cache between being read and being hashed.
constexpr size_t kPieceSize = size_t{128} << 10;

}  // namespace

absl::Status AboutFile(std::string_view path, const absl::Status& status) {
  return {status.code(), absl::StrCat(path, ": ", status.message())};
}

InputFile::InputFile(std::string path, Handle file)
    : path_(std::move(path)), file_(std::move(file)) {}

absl::StatusOr<InputFile> InputFile::Open(const std::string& path) {
  if (path == kStandardStream) {
    return InputFile("standard input", Handle(stdin, [](FILE*) { return 0; }));
  }
  Handle file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (file == nullptr) return absl::ErrnoToStatus(errno, path);
  return InputFile(path, std::move(file));
}

absl::Status InputFile::ReadPieces(
    absl::FunctionRef<absl::Status(ByteView)> consume) {
  WipedBytes buffer(kPieceSize);
  while (true) {
    const ssize_t size = read(fileno(file_.get()), buffer.data(), kPieceSize);
    if (size == 0) return absl::OkStatus();
    if (size < 0 && errno != EINTR) return absl::ErrnoToStatus(errno, path_);
    if (size > 0) {
      ABSL_RETURN_IF_ERROR(
          consume(ByteView(buffer).first(static_cast<size_t>(size))));
    }
  }
}

absl::StatusOr<WipedBytes> ReadSmallFile(const std::string& path) {
  ABSL_ASSIGN_OR_RETURN(InputFile file, InputFile::Open(path));
  WipedBytes contents;
  ABSL_RETURN_IF_ERROR(file.ReadPieces([&](ByteView piece) {
    if (contents.size() + piece.size() > kMaxSmallFileSize) {
      return absl::OutOfRangeError(absl::StrCat(
          path, ": over ", kMaxSmallFileSize >> 20U,
          " MiB, which is too large for a key, a signature or settings"));
    }
    contents.insert(contents.end(), piece.begin(), piece.end());
    return absl::OkStatus();
  }));
  return contents;
}

}  // namespace pqsign
