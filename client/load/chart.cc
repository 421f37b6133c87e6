#include "client/load/chart.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/load/numbers.h"

namespace pqsign::load {
namespace {

// The picture, and the edges of the plot inside it.
constexpr double kWidth = 900;
constexpr double kHeight = 440;
constexpr double kLeft = 84;
constexpr double kRight = kWidth - 32;
constexpr double kTop = 40;
constexpr double kBottom = kHeight - 52;

// Round numbers, counted from 1: ..., 0.5, 1, 2, 5, 10, 20, ...
double RoundNumber(int index) {
  constexpr double kDigits[] = {1, 2, 5};
  const int digit = (index % 3 + 3) % 3;
  const int decade = (index - digit) / 3;
  return kDigits[digit] * std::pow(10, decade);
}

// The index of the first round number that is at least `value`.
int RoundUp(double value) {
  int index = 3 * static_cast<int>(std::floor(std::log10(value)));
  while (RoundNumber(index) < value) ++index;
  return index;
}

struct Axes {
  explicit Axes(std::span<const ChartLine> lines) {
    double most = 0;
    double quickest = std::numeric_limits<double>::max();
    double slowest = 0;
    for (const ChartLine& line : lines) {
      for (const ChartLine::Point& point : line.points) {
        most = std::max(most, point.per_second);
        quickest = std::min(quickest, point.microseconds);
        slowest = std::max(slowest, point.microseconds);
      }
    }
    x_step = RoundNumber(RoundUp(most / 8));
    x_steps = static_cast<int>(most / x_step) + 1;
    y_first = RoundUp(quickest) - 1;
    y_last = RoundUp(slowest);
  }

  double X(double per_second) const {
    return std::lerp(kLeft, kRight, per_second / (x_step * x_steps));
  }

  double Y(double microseconds) const {
    const double lowest = RoundNumber(y_first);
    return std::lerp(kBottom, kTop,
                     std::log(microseconds / lowest) /
                         std::log(RoundNumber(y_last) / lowest));
  }

  double x_step;
  int x_steps;
  int y_first;  // Both are indices of round numbers.
  int y_last;
};

void AddText(std::string& svg, double x, double y, std::string_view anchor,
             std::string_view text, std::string_view colour = "currentColor") {
  absl::StrAppendFormat(
      &svg, R"(<text x="%.1f" y="%.1f" text-anchor="%s" fill="%s">%s</text>)",
      x, y, anchor, colour, text);
}

void AddGrid(std::string& svg, const Axes& axes) {
  std::string path;
  for (int i = 0; i <= axes.x_steps; ++i) {
    const double x = axes.X(i * axes.x_step);
    absl::StrAppendFormat(&path, "M%.1f %gV%g", x, kTop, kBottom);
    AddText(svg, x, kBottom + 20, "middle", FormatNumber(i * axes.x_step));
  }
  for (int i = axes.y_first; i <= axes.y_last; ++i) {
    const double y = axes.Y(RoundNumber(i));
    absl::StrAppendFormat(&path, "M%g %.1fH%g", kLeft, y, kRight);
    AddText(svg, kLeft - 10, y + 4, "end", FormatMicroseconds(RoundNumber(i)));
  }
  absl::StrAppend(&svg, R"(<path stroke="#8884" d=")", path, R"("/>)");
}

void AddLine(std::string& svg, const Axes& axes, const ChartLine& line) {
  std::string corners;
  std::string dots;
  for (const ChartLine::Point& point : line.points) {
    const double x = axes.X(point.per_second);
    const double y = axes.Y(point.microseconds);
    absl::StrAppendFormat(&corners, "%.1f,%.1f ", x, y);
    absl::StrAppendFormat(&dots,
                          R"(<circle cx="%.1f" cy="%.1f" r="4" fill="%s">)"
                          "<title>%s: %s/s, %s %s</title></circle>",
                          x, y, point.hollow ? "Canvas" : line.colour,
                          point.label, FormatNumber(point.per_second),
                          line.name, FormatMicroseconds(point.microseconds));
  }
  absl::StrAppendFormat(
      &svg,
      R"(<g stroke="%s" stroke-width="2"><polyline fill="none" points="%s"/>%s</g>)",
      line.colour, corners, dots);
}

}  // namespace

std::string LatencyChart(std::string_view throughput_title,
                         std::span<const ChartLine> lines) {
  const Axes axes(lines);
  std::string svg =
      absl::StrFormat(R"(<svg viewBox="0 0 %g %g" font-size="13" role="img" )"
                      R"(aria-label="Latency against %s">)",
                      kWidth, kHeight, throughput_title);
  AddGrid(svg, axes);
  AddText(svg, kLeft, kTop - 16, "start", "Latency of a call (log scale)");
  AddText(svg, (kLeft + kRight) / 2, kHeight - 6, "middle", throughput_title);
  constexpr double kLegendStep = 70;
  double x = kRight - kLegendStep * static_cast<double>(lines.size());
  for (const ChartLine& line : lines) {
    AddLine(svg, axes, line);
    x += kLegendStep;
    AddText(svg, x, kTop - 16, "end", absl::StrCat("● ", line.name),
            line.colour);
  }
  return svg + "</svg>\n";
}

}  // namespace pqsign::load
