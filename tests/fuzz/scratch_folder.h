#ifndef PQSIGN_TESTS_FUZZ_SCRATCH_FOLDER_H_
#define PQSIGN_TESTS_FUZZ_SCRATCH_FOLDER_H_

#include <cstdlib>
#include <filesystem>
#include <string>

#include "absl/log/check.h"

namespace pqsign::fuzz {

// A new folder under $TMPDIR, which goes with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder() { PCHECK(mkdtemp(path_.data()) != nullptr) << path_; }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  std::filesystem::path operator/(const std::string& name) const {
    return std::filesystem::path(path_) / name;
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "fuzz-XXXXXX";
};

}  // namespace pqsign::fuzz

#endif  // PQSIGN_TESTS_FUZZ_SCRATCH_FOLDER_H_
