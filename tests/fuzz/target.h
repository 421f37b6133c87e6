// What a fuzz target is made of. docs/building.md says how to run one.

#ifndef PQSIGN_TESTS_FUZZ_TARGET_H_
#define PQSIGN_TESTS_FUZZ_TARGET_H_

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace pqsign::fuzz {

struct Parser {
  std::string name;
  // Each must be accepted, so that mutation starts past the first checks.
  std::vector<std::string> seeds;
  // Whether the input is accepted. It CHECKs what must hold in either case.
  std::function<bool(std::string_view)> accepts;
};

// Kindred parsers, which share a corpus: an input's first byte picks one. Each
// file that defines a Target adds it to the program.
struct Target {
  Target(std::string_view name, std::vector<Parser> (*parsers)());
};

// An input of two parts has this between them.
inline constexpr std::string_view kDivider = "\n~\n";

inline std::string Both(std::string_view first, std::string_view second) {
  return absl::StrCat(first, kDivider, second);
}

inline std::pair<std::string_view, std::string_view> Halves(
    std::string_view input) {
  return absl::StrSplit(input, absl::MaxSplits(kDivider, 1));
}

// Bad input is InvalidArgument, and the message names a cause.
inline bool Accepted(const absl::Status& status) {
  if (status.ok()) return true;
  CHECK(absl::IsInvalidArgument(status) && !status.message().empty()) << status;
  return false;
}

template <typename T>
bool Accepted(const absl::StatusOr<T>& result) {
  return Accepted(result.status());
}

}  // namespace pqsign::fuzz

#endif  // PQSIGN_TESTS_FUZZ_TARGET_H_
