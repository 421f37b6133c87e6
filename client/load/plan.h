// A whole load test: its runs, their warm-ups and its reports.

#ifndef PQSIGN_CLIENT_LOAD_PLAN_H_
#define PQSIGN_CLIENT_LOAD_PLAN_H_

#include <string>
#include <vector>

#include "client/load/settings.h"
#include "client/program.h"

namespace pqsign::load {

struct Plan {
  Settings settings;
  std::vector<Pace> runs;
  Seconds warm_up = Seconds(1);  // Before each run, at its pace.
  bool json = false;
  std::string sweep_page;  // Empty for none.
};

// SIGINT or SIGTERM ends it early, with a report of what was measured. The
// verdict is kNotVerified if any answer was wrong. Calls that fail are results,
// and an error only if none at all succeeded.
Outcome Execute(const Plan& plan);

}  // namespace pqsign::load

#endif  // PQSIGN_CLIENT_LOAD_PLAN_H_
