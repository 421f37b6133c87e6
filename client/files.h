// Writing the user's files. Every error starts with the file's name.

#ifndef PQSIGN_CLIENT_FILES_H_
#define PQSIGN_CLIENT_FILES_H_

#include <sys/types.h>

#include <string>

#include "absl/status/status.h"
#include "core/bytes.h"

namespace pqsign {

// Fails if ReplaceFile is bound to. For use before long or unrepeatable work.
absl::Status CheckReplaceable(const std::string& path);

// The same, and also fails if `path` is standard output and that is a terminal.
absl::Status CheckBinaryOutput(const std::string& path);

// Afterwards a regular file has its old contents or all of the new, even after
// a crash. A device or a pipe is simply written to.
absl::Status ReplaceFile(const std::string& path, ByteView contents);

// Fails with AlreadyExists rather than overwrite, and leaves no partial file.
absl::Status CreateFile(const std::string& path, ByteView contents,
                        mode_t mode);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_FILES_H_
