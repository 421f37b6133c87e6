// Writing the user's files. Every error starts with the file's name.

#ifndef PQSIGN_CLIENT_FILES_H_
#define PQSIGN_CLIENT_FILES_H_

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "core/bytes.h"

namespace pqsign {

// The user chose where a given name leads. A derived one, such as FILE.sig, is
// only ever a regular file: no link there is followed, and no pipe is opened.
enum class Naming { kGiven, kDerived };

// Of an output whose flag has this value, and is empty if it was left out.
inline Naming NamingOf(const std::string& flag) {
  return flag.empty() ? Naming::kDerived : Naming::kGiven;
}

// Fails if ReplaceFile is bound to, or would replace a link or the like. For
// use before long or unrepeatable work.
absl::Status CheckReplaceable(const std::string& path,
                              Naming naming = Naming::kGiven);

// The same, and also fails if `path` is standard output and that is a terminal.
absl::Status CheckBinaryOutput(const std::string& path,
                               Naming naming = Naming::kGiven);

// Afterwards a regular file has its old contents or all of the new, even after
// a crash. A device or a pipe is simply written to.
absl::Status ReplaceFile(const std::string& path, ByteView contents,
                         Naming naming = Naming::kGiven);

// The same, with contents that `source` gives in pieces to its argument.
using FileSink = absl::FunctionRef<absl::Status(ByteView)>;
absl::Status ReplaceFileFrom(const std::string& path,
                             absl::FunctionRef<absl::Status(FileSink)> source,
                             Naming naming = Naming::kGiven);

// The same for many files, which wait for the disk together. Each gets its own
// outcome.
struct Replacement {
  std::string path;
  ByteView contents;
  absl::Status* outcome;
};
void ReplaceFiles(std::span<const Replacement> files, Naming naming);

// Tells files apart, whatever their names. Only one that stores what is written
// to it has an identity. They differ in which stream "-" stands for.
using FileId = std::pair<dev_t, ino_t>;
std::optional<FileId> InputId(const std::string& path);
std::optional<FileId> OutputId(const std::string& path);

// Puts the name of a new file or folder on disk, by syncing its parent.
absl::Status SyncName(const std::string& path);

// Fails with AlreadyExists rather than overwrite, and leaves no partial file.
absl::Status CreateFile(const std::string& path, ByteView contents,
                        mode_t mode);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_FILES_H_
