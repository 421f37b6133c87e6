#include "formats/audit/lines.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "absl/status/status_macros.h"
#include "common/input_file.h"
#include "core/bytes.h"
#include "formats/audit/record.h"

namespace pqsign {

absl::StatusOr<std::string> ReadLines(
    const std::string& path,
    absl::FunctionRef<absl::Status(std::string_view)> consume) {
  ABSL_ASSIGN_OR_RETURN(InputFile file, InputFile::Open(path));
  std::string line;
  ABSL_RETURN_IF_ERROR(file.ReadPieces([&](ByteView piece) -> absl::Status {
    for (std::string_view rest = AsText(piece); !rest.empty();) {
      const size_t size = std::min(rest.find('\n'), rest.size());
      line += rest.substr(0, size);
      if (size < rest.size() || line.size() > kMaxAuditRecordSize) {
        ABSL_RETURN_IF_ERROR(consume(line));
        line.clear();
      }
      rest.remove_prefix(std::min(size + 1, rest.size()));
    }
    return absl::OkStatus();
  }));
  return line;
}

}  // namespace pqsign
