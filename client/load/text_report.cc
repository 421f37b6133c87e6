#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/load/numbers.h"
#include "client/load/report.h"
#include "client/program.h"

namespace pqsign::load {
namespace {

void AddRow(std::string& out, std::string_view label, std::string_view text) {
  absl::StrAppendFormat(&out, "  %-10s%s\n", label, text);
}

void AddPercentiles(std::string& out, std::string_view label,
                    const Histogram& histogram) {
  if (histogram.count() == 0) return;
  AddRow(out, label,
         absl::StrJoin(kPercentiles, ", ", [&](std::string* row, Percentile p) {
           absl::StrAppend(row, p.name, " ",
                           FormatMicroseconds(histogram.Microseconds(p.value)));
         }));
}

void AddErrors(std::string& out, std::string_view unit, const Errors& errors) {
  for (const auto& [code, entry] : errors.by_code()) {
    AddRow(out, "  errors",
           absl::StrCat(entry.count, " ", unit, " ",
                        absl::StatusCodeToString(code), ": ",
                        Printable(entry.first_message)));
  }
}

}  // namespace

std::string TextReport(const RunResult& run) {
  std::string out = absl::StrFormat(
      "%s for %.2f s%s; the load generator used %.2f s of CPU\n",
      run.pace.Describe(), run.elapsed.count(),
      run.interrupted ? " (interrupted)" : "", run.own_cpu.count());
  for (const Operation operation : kOperations) {
    const auto& [counts, latency, failed_latency] = run.operations[operation];
    if (counts.calls == 0) continue;
    AddRow(out, kOperationNames[operation],
           absl::StrCat(FormatNumber(run.PerSecond(counts.items_ok)), "/s: ",
                        counts.items_ok, " good in ", counts.calls, " calls, ",
                        counts.checked, " checked, ", counts.wrong, " wrong"));
    AddPercentiles(out, "  latency", latency);
    AddErrors(out, "calls", counts.call_errors);
    AddErrors(out, "items", counts.item_errors);
    AddPercentiles(out, "  failed", failed_latency);
  }
  AddPercentiles(out, "send lag", run.send_lag);
  if (run.unsent > 0) {
    AddRow(out, "unsent",
           absl::StrCat(run.unsent,
                        " calls were due but never made, so the "
                        "true latency is worse"));
  }
  return out;
}

}  // namespace pqsign::load
