#include "client/program.h"

#include <sys/prctl.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <iostream>
#include <string>
#include <string_view>

#include "absl/base/log_severity.h"
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"

namespace pqsign {
namespace {

constexpr int kErrorExitStatus = 2;

// U+0080 to U+009F, in UTF-8.
bool StartsWithC1Control(std::string_view text) {
  return text.size() >= 2 && text[0] == '\xC2' &&
         (static_cast<uint8_t>(text[1]) & 0xE0U) == 0x80;
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    if (StartsWithC1Control(text.substr(i))) {
      absl::StrAppendFormat(&out, "\\u%04x", static_cast<uint8_t>(text[++i]));
    } else if (absl::ascii_iscntrl(text[i])) {
      absl::StrAppendFormat(&out, "\\x%02x", text[i]);
    } else {
      out += text[i];
    }
  }
  return out;
}

void Complain(std::string_view message) {
  std::cerr << program_invocation_short_name << ": " << Printable(message)
            << '\n';
}

absl::Status ForbidCoreDumps() {
  if (prctl(PR_SET_DUMPABLE, 0) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot turn off core dumps");
}

int RunProgram(absl::FunctionRef<Outcome()> program) {
  // What gRPC would log, it also returns as a status.
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);

  Outcome outcome = program();
  if (outcome.ok() && !std::cout.flush()) {
    outcome = absl::DataLossError("cannot write to standard output");
  }
  if (outcome.ok()) return static_cast<int>(*outcome);
  Complain(outcome.status().message());
  return kErrorExitStatus;
}

}  // namespace pqsign
