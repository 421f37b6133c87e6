// Loads files again when they change.

#ifndef PQSIGN_SERVER_SYSTEM_FILE_WATCHER_H_
#define PQSIGN_SERVER_SYSTEM_FILE_WATCHER_H_

#include <filesystem>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "absl/status/status.h"

namespace pqsign {

// It polls, which also sees a changed symbolic link or a network file system.
// Files must stand still for a whole interval before they are loaded, so that
// one that is being written is not taken for finished. Thread-safe.
class FileWatcher {
 public:
  struct Watch {
    std::string what;  // For the log, as in "Reloaded the policy".
    std::function<std::vector<std::filesystem::path>()> files;
    std::function<absl::Status()> load;  // If it fails, it changes nothing.
  };

  // Loads now, and returns the result. Later loads are on the watcher's thread,
  // which the first Add starts.
  absl::Status Add(Watch watch);

  // Whether the last load of `what` failed.
  bool failing(std::string_view what) const;

 private:
  struct Entry {
    Watch watch;
    std::string loaded;  // The stamp of the files at the last load.
    std::string seen;    // And at the last poll.
    absl::Status outcome = absl::OkStatus();
  };

  static void Poll(Entry& entry, bool retry);
  void Run(const std::stop_token& stop);

  mutable std::mutex mutex_;
  std::vector<Entry> entries_;
  std::jthread thread_;  // Last, so that it stops first.
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_SYSTEM_FILE_WATCHER_H_
