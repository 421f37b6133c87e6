#include "server/system/file_watcher.h"

#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include "absl/log/log.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"

namespace pqsign {
namespace {

constexpr std::chrono::milliseconds kInterval(250);

// A load can fail for a cause that no stamp shows, such as a folder's mode.
constexpr uint64_t kPollsPerRetry = 20;

std::string StampOf(const FileWatcher::Watch& watch) {
  std::string stamp;
  for (const std::filesystem::path& path : watch.files()) {
    struct stat file = {};
    stat(path.c_str(), &file);  // Zeros stand for a file that is missing.
    absl::StrAppend(&stamp, file.st_ino, " ", file.st_size, " ",
                    file.st_ctim.tv_sec, ".", file.st_ctim.tv_nsec, ";");
  }
  return stamp;
}

}  // namespace

absl::Status FileWatcher::Add(Watch watch) {
  const std::string stamp = StampOf(watch);
  ABSL_RETURN_IF_ERROR(watch.load());
  const std::scoped_lock lock(mutex_);
  entries_.push_back({std::move(watch), stamp, stamp});
  if (!thread_.joinable()) {
    thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
  }
  return absl::OkStatus();
}

bool FileWatcher::failing(std::string_view what) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(entries_, [what](const Entry& entry) {
    return entry.watch.what == what && !entry.outcome.ok();
  });
}

void FileWatcher::Poll(Entry& entry, bool retry) {
  const std::string stamp = StampOf(entry.watch);
  if (std::exchange(entry.seen, stamp) != stamp) return;
  const bool changed = std::exchange(entry.loaded, stamp) != stamp;
  if (!changed && (entry.outcome.ok() || !retry)) return;

  entry.outcome = entry.watch.load();
  if (entry.outcome.ok()) {
    LOG(INFO) << "Reloaded the " << entry.watch.what;
  } else if (changed) {
    LOG(ERROR) << "Keeping the old " << entry.watch.what << ": "
               << entry.outcome.message();
  }
}

void FileWatcher::Run(const std::stop_token& stop) {
  std::condition_variable_any timer;
  std::unique_lock lock(mutex_);
  for (uint64_t polls = 1;; ++polls) {
    timer.wait_for(lock, stop, kInterval, [] { return false; });
    if (stop.stop_requested()) return;
    for (Entry& entry : entries_) Poll(entry, polls % kPollsPerRetry == 0);
  }
}

}  // namespace pqsign
