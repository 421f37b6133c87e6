// An SVG chart of latency, on a logarithmic scale, against throughput.

#ifndef PQSIGN_CLIENT_LOAD_CHART_H_
#define PQSIGN_CLIENT_LOAD_CHART_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pqsign::load {

// Its texts go into the markup as they are, so none may be the user's.
struct ChartLine {
  struct Point {
    double per_second;
    double microseconds;
    std::string label;
    bool hollow;
  };

  std::string_view name;
  std::string_view colour;
  std::vector<Point> points;
};

// There must be at least one point.
std::string LatencyChart(std::string_view throughput_title,
                         std::span<const ChartLine> lines);

}  // namespace pqsign::load

#endif  // PQSIGN_CLIENT_LOAD_CHART_H_
