// The results, for a terminal, a script or a browser. docs/load-testing.md
// describes each.

#ifndef PQSIGN_CLIENT_LOAD_REPORT_H_
#define PQSIGN_CLIENT_LOAD_REPORT_H_

#include <span>
#include <string>

#include "client/load/settings.h"
#include "client/load/tally.h"

namespace pqsign::load {

std::string TextReport(const RunResult& run);

std::string JsonReport(const Settings& settings,
                       std::span<const RunResult> runs);

// One page that needs no other file, and runs no script.
std::string HtmlReport(const Settings& settings,
                       std::span<const RunResult> runs);

}  // namespace pqsign::load

#endif  // PQSIGN_CLIENT_LOAD_REPORT_H_
