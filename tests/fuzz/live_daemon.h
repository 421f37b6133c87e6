// The whole daemon, on a thread of this process so that libFuzzer sees its
// coverage. It listens only on a socket in a folder of its own.

#ifndef PQSIGN_TESTS_FUZZ_LIVE_DAEMON_H_
#define PQSIGN_TESTS_FUZZ_LIVE_DAEMON_H_

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/custody.h"
#include "google/protobuf/descriptor.h"
#include "grpcpp/channel.h"
#include "tests/fuzz/scratch_folder.h"

namespace pqsign::fuzz {

class LiveDaemon {
 public:
  using Messages = std::vector<std::string>;

  static constexpr std::array<uint8_t, kCustodySecretSize> kSealKey = {};

  LiveDaemon();
  ~LiveDaemon();

  // Sends the bytes as they are.
  absl::StatusOr<Messages> Call(
      const google::protobuf::MethodDescriptor& method,
      const Messages& requests) const;

 private:
  const ScratchFolder folder_;
  std::thread thread_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace pqsign::fuzz

#endif  // PQSIGN_TESTS_FUZZ_LIVE_DAEMON_H_
