#include "client/signal_hold.h"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>

namespace pqsign {
namespace {

std::atomic<int> holds = 0;
std::atomic<int> waiting = 0;

// The handler has been reset by now, so the signal has its default effect.
void EndIfDue() {
  if (waiting != 0 && holds == 0) raise(waiting);
}

void Install() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    if (sigaction(number, nullptr, &action) != 0 ||
        action.sa_handler != SIG_DFL) {
      continue;
    }
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    action.sa_handler = [](int caught) {
      waiting = caught;
      EndIfDue();
    };
    sigaction(number, &action, nullptr);
  }
}

}  // namespace

SignalHold::SignalHold() {
  static std::once_flag installed;
  std::call_once(installed, Install);
  ++holds;
  if (waiting == 0) return;
  // Too late to begin anything.
  --holds;
  EndIfDue();
  while (true) pause();
}

SignalHold::~SignalHold() {
  --holds;
  EndIfDue();
}

}  // namespace pqsign
