#include "client/load/settings.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace pqsign::load {
namespace {

template <typename Number>
std::string Counted(Number number, std::string_view noun) {
  return absl::StrCat(number, " ", noun, number == 1 ? "" : "s");
}

}  // namespace

absl::StatusOr<Mix> ParseMix(std::string_view text) {
  Mix mix = {};
  double total = 0;
  for (const std::string_view term : absl::StrSplit(text, ',')) {
    const std::pair<std::string_view, std::string_view> parts =
        absl::StrSplit(term, absl::MaxSplits('=', 1));
    const auto* name = std::ranges::find(
        kOperationNames,
        absl::AsciiStrToLower(absl::StripAsciiWhitespace(parts.first)));
    uint32_t weight = 1;
    if (name == kOperationNames.end() ||
        (parts.first != term && !absl::SimpleAtoi(parts.second, &weight))) {
      return absl::InvalidArgumentError(absl::StrCat(
          "bad operation \"", term,
          "\": write sign, verify or keygen, or whole weights such as "
          "sign=9,verify=1"));
    }
    mix[name - kOperationNames.begin()] += weight;
    total += weight;
  }
  if (total == 0) {
    return absl::InvalidArgumentError("every operation has the weight 0");
  }
  for (double& share : mix) share /= total;
  return mix;
}

std::string Settings::Describe() const {
  std::vector<std::string> shares;
  for (const Operation operation : kOperations) {
    if (mix[operation] == 0) continue;
    shares.emplace_back(kOperationNames[operation]);
    if (mix[operation] < 1) {
      absl::StrAppendFormat(&shares.back(), " %.3g%%", 100 * mix[operation]);
    }
  }
  std::string text =
      absl::StrCat(absl::StrJoin(shares, ", "), "; ", algorithm->name, "; ");
  if (mix[kKeyGen] < 1) {
    absl::StrAppend(&text,
                    batch == 0 ? "unary" : absl::StrCat("batches of ", batch),
                    "; ", Counted(keys, "key"), "; messages of ",
                    absl::StrJoin(message_sizes, ", "), " bytes; ");
  }
  return absl::StrCat(text, Counted(connections, "connection"), " to ",
                      daemon.address);
}

std::string Pace::Describe() const {
  return rate.has_value() ? absl::StrFormat("%.8g calls/s", *rate)
                          : Counted(in_flight, "caller");
}

}  // namespace pqsign::load
