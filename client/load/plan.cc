#include "client/load/plan.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <iostream>
#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "client/files.h"
#include "client/load/caller.h"
#include "client/load/driver.h"
#include "client/load/progress.h"
#include "client/load/report.h"

namespace pqsign::load {
namespace {

constinit std::atomic<bool> interrupted = false;

// A second signal kills, for when the calls in flight hang.
void StopOnSignal(int signal) {
  struct sigaction action = {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(signal, &action, nullptr);
}

RunResult Drive(Caller& caller, const Pace& pace, std::string label) {
  Driver driver(caller, pace, interrupted);
  const std::jthread progress = ShowProgress(driver, std::move(label));
  return driver.Run();
}

}  // namespace

Outcome Execute(const Plan& plan) {
  if (!plan.sweep_page.empty()) {
    ABSL_RETURN_IF_ERROR(CheckReplaceable(plan.sweep_page));
  }
  ABSL_ASSIGN_OR_RETURN(const std::unique_ptr<Caller> caller,
                        Caller::Create(plan.settings));
  StopOnSignal(SIGINT);
  StopOnSignal(SIGTERM);
  if (!plan.json) {
    std::cout << Printable(plan.settings.Describe()) << '\n' << std::flush;
  }

  std::vector<RunResult> results;
  uint64_t good = 0;
  uint64_t wrong = 0;
  for (const Pace& pace : plan.runs) {
    Pace warm_up = pace;
    warm_up.duration = std::min(plan.warm_up, pace.duration);
    wrong += Drive(*caller, warm_up, "warming up").Total().wrong;
    if (interrupted) break;
    results.push_back(Drive(*caller, pace, pace.Describe()));
    good += results.back().Total().items_ok;
    wrong += results.back().Total().wrong;
    if (!plan.json) std::cout << TextReport(results.back()) << std::flush;
  }

  if (plan.json) std::cout << JsonReport(plan.settings, results) << std::flush;
  if (!plan.sweep_page.empty() && !results.empty()) {
    ABSL_RETURN_IF_ERROR(ReplaceFile(
        plan.sweep_page, AsBytes(HtmlReport(plan.settings, results))));
  }
  if (wrong > 0) {
    Complain(absl::StrCat("the daemon gave ", wrong, " wrong answers"));
    return Verdict::kNotVerified;
  }
  if (good == 0) return absl::UnavailableError("no measured call succeeded");
  return Verdict::kSuccess;
}

}  // namespace pqsign::load
