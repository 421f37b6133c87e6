// Access control as the daemon sets it up.

#ifndef PQSIGN_SERVER_ACCESS_ACCESS_H_
#define PQSIGN_SERVER_ACCESS_ACCESS_H_

#include <filesystem>
#include <vector>

#include "absl/status/status.h"
#include "server/access/authenticator.h"
#include "server/access/rulebook.h"
#include "server/config/config.h"
#include "server/system/file_watcher.h"

namespace pqsign {

class Registry;

// The files and folders that access control reads after start, for a sandbox
// to leave open. Some may not exist. It starts no thread.
std::vector<std::filesystem::path> PathsThatAccessReads(const Config& config);

class Access {
 public:
  // `config` must outlive it.
  explicit Access(const Config& config);

  // Loads the policy and keeps it fresh, if any listener needs one.
  absl::Status Start();

  void Export(Registry& registry) const;

  Authenticator& authenticator() { return authenticator_; }
  FileWatcher& watcher() { return watcher_; }

 private:
  const Config& config_;
  Rulebook rulebook_;
  Authenticator authenticator_;
  FileWatcher watcher_;  // Last, so that it stops first.
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_ACCESS_ACCESS_H_
