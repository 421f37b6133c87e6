// Access control as the daemon sets it up.

#ifndef PQSIGN_SERVER_ACCESS_ACCESS_H_
#define PQSIGN_SERVER_ACCESS_ACCESS_H_

#include "absl/status/status.h"
#include "server/access/authenticator.h"
#include "server/access/rulebook.h"
#include "server/config/config.h"
#include "server/system/file_watcher.h"

namespace pqsign {

class Registry;

// Whether a policy that the listeners need can be read. It starts no thread,
// unlike Access, so it can come before the sandbox and before anything is made.
absl::Status CheckPolicyFile(const Config& config);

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
