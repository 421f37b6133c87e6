#include "server/audit/segment_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "common/input_file.h"
#include "core/bytes.h"
#include "formats/audit/record.h"
#include "formats/audit/segments.h"
#include "server/system/descriptor.h"
#include "server/system/files.h"

namespace pqsign {
namespace {

absl::StatusOr<std::string> ReadAt(const Descriptor& file, size_t offset,
                                   size_t size) {
  std::string bytes(size, '\0');
  const ssize_t count =
      pread(file.get(), bytes.data(), size, static_cast<off_t>(offset));
  if (count < 0) return absl::ErrnoToStatus(errno, "cannot read it");
  if (std::cmp_less(count, size)) return absl::DataLossError("a read was cut");
  return bytes;
}

std::string_view LastLine(std::string_view text) {
  return text.substr(text.rfind('\n') + 1);
}

}  // namespace

SegmentFile::SegmentFile(std::filesystem::path path, Descriptor file)
    : path_(std::move(path)), file_(std::move(file)) {}

absl::StatusOr<std::unique_ptr<SegmentFile>> SegmentFile::Create(
    const std::filesystem::path& folder, ChainHead previous) {
  std::string line;
  previous.Append(SegmentEntry(previous), line);
  const std::filesystem::path path = folder / SegmentName(previous.seq);
  // An earlier try may have failed after it made the file.
  if (!Exists(path)) {
    ABSL_RETURN_IF_ERROR(CreateFile(path, AsBytes(line)));
  }
  ABSL_RETURN_IF_ERROR(SyncName(path));
  return Open(path);
}

absl::StatusOr<std::unique_ptr<SegmentFile>> SegmentFile::Open(
    const std::filesystem::path& path) {
  ABSL_ASSIGN_OR_RETURN(Descriptor file,
                        Descriptor::Open(path, O_RDWR | O_APPEND));
  auto segment = absl::WrapUnique(new SegmentFile(path, std::move(file)));
  ABSL_RETURN_IF_ERROR(AboutFile(path.native(), segment->FindHead()));
  return segment;
}

absl::Status SegmentFile::FindHead() {
  const off_t end = lseek(file_.get(), 0, SEEK_END);
  if (end < 0) return absl::ErrnoToStatus(errno, "cannot find its end");
  const auto size = static_cast<size_t>(end);
  ABSL_ASSIGN_OR_RETURN(const std::string start,
                        ReadAt(file_, 0, std::min<size_t>(size, 4096)));
  ABSL_RETURN_IF_ERROR(CheckAuditFormat(start.substr(0, start.find('\n'))));

  // Room for a whole record and a torn one.
  const size_t offset = size - std::min(size, 2 * kMaxAuditRecordSize);
  ABSL_ASSIGN_OR_RETURN(const std::string bytes,
                        ReadAt(file_, offset, size - offset));
  std::string_view tail = bytes;
  if (!AuditRecord::Parse(LastLine(tail))) {
    torn_bytes_ = LastLine(tail).size();
    tail.remove_suffix(std::min(torn_bytes_ + 1, tail.size()));
  }
  const std::optional<AuditRecord> last = AuditRecord::Parse(LastLine(tail));
  if (!last) {
    return absl::DataLossError(
        "its last whole line is not an audit record, so the log cannot go on "
        "from it. `pqsign audit verify` finds the damage");
  }
  head_ = last->head();
  was_signed_ =
      absl::StrContains(tail, absl::StrCat(R"("event":")", kCheckpointEvent));
  size_ = offset + tail.size();
  return absl::OkStatus();
}

absl::Status SegmentFile::Append(std::string_view lines,
                                 const ChainHead& head) {
  // A failed sync is never trusted on a second try: its pages are written anew.
  if (std::exchange(end_is_unknown_, true)) {
    if (ftruncate(file_.get(), static_cast<off_t>(size_)) != 0) {
      return Cannot("cut", path_);
    }
    ABSL_RETURN_IF_ERROR(WriteAll(file_, path_, AsBytes("\n")));
  }
  ABSL_RETURN_IF_ERROR(WriteAll(file_, path_, AsBytes(lines)));
  struct stat facts = {};
  if (fdatasync(file_.get()) != 0 || fstat(file_.get(), &facts) != 0) {
    return Cannot("sync", path_);
  }
  deleted_ = facts.st_nlink == 0;
  if (deleted_) {
    return absl::DataLossError(absl::StrCat(path_.string(), " was deleted"));
  }
  end_is_unknown_ = false;
  size_ += lines.size();
  head_ = head;
  return absl::OkStatus();
}

}  // namespace pqsign
