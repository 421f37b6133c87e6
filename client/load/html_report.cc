#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "client/load/chart.h"
#include "client/load/numbers.h"
#include "client/load/report.h"
#include "client/program.h"

namespace pqsign::load {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>pqsign: latency against throughput</title>
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 900px; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.6rem; margin: 0 }
h2 { font-size: 1.15rem; margin: 2rem 0 0 }
p { opacity: .75; margin: .5rem 0; overflow-wrap: anywhere }
div { overflow-x: auto; margin-top: 1rem }
table { width: 100%; border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #8884; text-align: right; white-space: nowrap }
tr > :first-child, tr > :last-child { text-align: left }
</style>
<h1>Latency against throughput</h1>
)";

constexpr std::string_view kFoot =
    "<p>Latency is of calls that succeeded; at a fixed rate, it counts from "
    "when each was due. A hollow point is a run with problems, whose latency "
    "leaves out its failed and unsent calls.</p>\n</html>\n";

constexpr PerOperation<std::string_view> kUnits = {"signatures",
                                                   "verifications", "keys"};

// Told apart under the common kinds of colour blindness.
constexpr std::pair<Percentile, std::string_view> kLines[] = {
    {kPercentiles[0], "#2b8cd9"},
    {kPercentiles[1], "#009e73"},
    {kPercentiles[2], "#e0620d"}};

std::string Escaped(std::string_view text) {
  return absl::StrReplaceAll(Printable(text),
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

std::string Row(std::string_view tag, const std::vector<std::string>& cells) {
  std::string row = "<tr>";
  for (const std::string& cell : cells) {
    absl::StrAppend(&row, "<", tag, ">", cell, "</", tag, ">");
  }
  return row + "</tr>\n";
}

std::string Problems(const RunResult& run, const Counts& counts) {
  std::vector<std::string> problems;
  const auto add = [&problems](uint64_t count, std::string_view what) {
    if (count == 0) return;
    problems.push_back(
        absl::StrCat(FormatNumber(static_cast<double>(count)), " ", what));
  };
  for (const auto& [errors, unit] :
       {std::pair(&counts.call_errors, "calls "),
        std::pair(&counts.item_errors, "items ")}) {
    for (const auto& [code, entry] : errors->by_code()) {
      add(entry.count, unit + absl::StatusCodeToString(code));
    }
  }
  add(counts.wrong, "wrong answers");
  add(run.unsent, "calls unsent");
  if (run.interrupted) problems.emplace_back("interrupted");
  return absl::StrJoin(problems, "<br>");
}

std::string Chart(std::span<const RunResult> runs, Operation operation) {
  std::vector<ChartLine> lines;
  for (const auto& [percentile, colour] : kLines) {
    ChartLine line = {.name = percentile.name, .colour = colour, .points = {}};
    for (const RunResult& run : runs) {
      const OperationTally& tally = run.operations[operation];
      if (tally.latency.count() == 0) continue;
      line.points.push_back(
          {.per_second = run.PerSecond(tally.counts.items_ok),
           .microseconds = tally.latency.Microseconds(percentile.value),
           .label = run.pace.Describe(),
           .hollow = !Problems(run, tally.counts).empty()});
    }
    if (line.points.empty()) return "<p>No call succeeded.</p>\n";
    lines.push_back(std::move(line));
  }
  return LatencyChart(absl::StrCat("Good ", kUnits[operation], " per second"),
                      lines);
}

std::string Table(std::span<const RunResult> runs, Operation operation) {
  std::vector<std::string> cells = {"Load", "Good per second"};
  for (const Percentile& percentile : kPercentiles) {
    cells.emplace_back(percentile.name);
  }
  cells.emplace_back("Problems");
  std::string rows = Row("th", cells);
  for (const RunResult& run : runs) {
    const auto& [counts, latency, failed_latency] = run.operations[operation];
    cells = {run.pace.Describe(), FormatNumber(run.PerSecond(counts.items_ok))};
    for (const Percentile& percentile : kPercentiles) {
      cells.push_back(
          latency.count() == 0
              ? "–"
              : FormatMicroseconds(latency.Microseconds(percentile.value)));
    }
    const std::string problems = Problems(run, counts);
    cells.push_back(problems.empty() ? "none" : problems);
    rows += Row("td", cells);
  }
  return absl::StrCat("<div><table>\n", rows, "</table></div>\n");
}

}  // namespace

std::string HtmlReport(const Settings& settings,
                       std::span<const RunResult> runs) {
  std::string page =
      absl::StrCat(kHead, "<p>", Escaped(settings.Describe()), "</p>\n");
  for (const Operation operation : kOperations) {
    if (settings.mix[operation] == 0) continue;
    absl::StrAppend(&page, "<h2>", kOperationNames[operation], "</h2>\n",
                    Chart(runs, operation), Table(runs, operation));
  }
  return absl::StrCat(page, kFoot);
}

}  // namespace pqsign::load
