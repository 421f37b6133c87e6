// A line on the terminal that follows a run.

#ifndef PQSIGN_CLIENT_LOAD_PROGRESS_H_
#define PQSIGN_CLIENT_LOAD_PROGRESS_H_

#include <string>
#include <thread>

#include "client/load/driver.h"

namespace pqsign::load {

// Redraws the line on standard error until the thread is destroyed, and then
// clears it. Does nothing unless standard error is a terminal.
[[nodiscard]] std::jthread ShowProgress(Driver& driver, std::string label);

}  // namespace pqsign::load

#endif  // PQSIGN_CLIENT_LOAD_PROGRESS_H_
