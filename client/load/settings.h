// What a load test sends, and how fast.

#ifndef PQSIGN_CLIENT_LOAD_SETTINGS_H_
#define PQSIGN_CLIENT_LOAD_SETTINGS_H_

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/connection_options.h"
#include "core/algorithm.h"

namespace pqsign::load {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

// It indexes a PerOperation.
enum Operation : uint8_t { kSign, kVerify, kKeyGen };

template <typename T>
using PerOperation = std::array<T, 3>;

inline constexpr PerOperation<Operation> kOperations = {kSign, kVerify,
                                                        kKeyGen};
inline constexpr PerOperation<std::string_view> kOperationNames = {
    "sign", "verify", "keygen"};

// Each operation's share of the calls. They add up to 1.
using Mix = PerOperation<double>;

// Reads "sign", or weights such as "sign=9,verify=1". Fails with
// InvalidArgument.
absl::StatusOr<Mix> ParseMix(std::string_view text);

struct Settings {
  // "sign 90%, verify 10%; ML-DSA-65; batches of 64; ..."
  std::string Describe() const;

  ConnectionOptions daemon;
  int connections = 1;

  Mix mix = {1, 0, 0};
  int batch = 0;  // Items in a sign or verify call; 0 for the unary calls.
  const Algorithm* algorithm = &DefaultAlgorithm();
  size_t keys = 1;
  std::string key_prefix = "load";
  std::vector<size_t> message_sizes = {32};
  double check_percent = 1;  // Of the signatures, verified here.
};

// One run. It ends at its duration or its count, whichever comes first.
struct Pace {
  // "32 callers", or "1000 calls/s".
  std::string Describe() const;

  // With a rate, the loop is open: calls are due at fixed times, whatever the
  // daemon does. Without, it is closed: each reply sets off the next call.
  std::optional<double> rate;
  int in_flight = 0;  // The callers of a closed loop; an open loop's limit.
  Seconds duration = {};
  uint64_t count = UINT64_MAX;
};

}  // namespace pqsign::load

#endif  // PQSIGN_CLIENT_LOAD_SETTINGS_H_
