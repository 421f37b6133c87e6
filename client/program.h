// What pqsign and pqsign-load have in common as programs: exit statuses, and
// messages that are safe for a terminal.

#ifndef PQSIGN_CLIENT_PROGRAM_H_
#define PQSIGN_CLIENT_PROGRAM_H_

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace pqsign {

// Any error is exit status 2.
enum class Verdict { kSuccess = 0, kNotVerified = 1 };
using Outcome = absl::StatusOr<Verdict>;

// Spells out control characters, as \x1b, so that a terminal only shows them.
std::string Printable(std::string_view text);

// Writes "PROGRAM: message" to standard error.
void Complain(std::string_view message);

// For a command that handles a secret. It keeps gRPC's copies, which we cannot
// wipe, out of core dumps and away from debuggers.
absl::Status ForbidCoreDumps();

// Runs `program`, reports its error, and returns the exit status. Output that
// could not be written is an error too.
int RunProgram(absl::FunctionRef<Outcome()> program);

}  // namespace pqsign

#endif  // PQSIGN_CLIENT_PROGRAM_H_
