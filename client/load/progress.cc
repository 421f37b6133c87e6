#include "client/load/progress.h"

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <iostream>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "absl/strings/str_format.h"

namespace pqsign::load {
namespace {

constexpr auto kRedrawInterval = std::chrono::milliseconds(500);
constexpr std::string_view kClearLine = "\r\x1b[K";

void Follow(const std::stop_token& stop, Driver& driver,
            const std::string& label) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  const Clock::time_point start = Clock::now();
  uint64_t items_before = 0;
  do {
    const Counts counts = driver.Progress();
    std::cerr << absl::StrFormat(
        "%s%s: %.1f s, %.0f items/s, %d good, %d errors", kClearLine, label,
        Seconds(Clock::now() - start).count(),
        static_cast<double>(counts.items_ok - items_before) /
            Seconds(kRedrawInterval).count(),
        counts.items_ok, counts.errors());
    items_before = counts.items_ok;
  } while (!sleeper.wait_for(lock, stop, kRedrawInterval,
                             [&stop] { return stop.stop_requested(); }));
  std::cerr << kClearLine;
}

}  // namespace

std::jthread ShowProgress(Driver& driver, std::string label) {
  if (isatty(STDERR_FILENO) == 0) return {};
  return std::jthread(Follow, std::ref(driver), std::move(label));
}

}  // namespace pqsign::load
