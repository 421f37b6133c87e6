// The API of one LiveDaemon, which starts at first use.

#ifndef PQSIGN_TESTS_FUZZ_API_H_
#define PQSIGN_TESTS_FUZZ_API_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/status/statusor.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/message.h"
#include "tests/fuzz/live_daemon.h"

namespace pqsign::fuzz {

using Method = google::protobuf::MethodDescriptor;

std::vector<const Method*> Methods();
const Method& MethodNamed(std::string_view name);

// Null unless `wire` is a message of that type.
std::unique_ptr<google::protobuf::Message> Decode(
    const google::protobuf::Descriptor& type, std::string_view wire);

// A request, from protobuf's text format.
std::string Encode(const Method& method, std::string_view text);

// What no fuzzer could guess stands in a request as a word such as "@seal-key".
// This puts a good value in each such field. Any other request is left as it
// is.
std::string FillIn(const Method& method, std::string_view request);

absl::StatusOr<LiveDaemon::Messages> Call(const Method& method,
                                          const LiveDaemon::Messages& requests);

// A unary call that must succeed.
template <typename Response>
Response Ask(std::string_view name, const std::string& request) {
  const auto replies = Call(MethodNamed(name), {request});
  CHECK_OK(replies.status()) << name;
  Response response;
  CHECK(response.ParseFromString(replies->at(0)));
  return response;
}

template <typename Response>
Response AskInText(std::string_view name, std::string_view text) {
  const Method& method = MethodNamed(name);
  return Ask<Response>(name, FillIn(method, Encode(method, text)));
}

}  // namespace pqsign::fuzz

#endif  // PQSIGN_TESTS_FUZZ_API_H_
