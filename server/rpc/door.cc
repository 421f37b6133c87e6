#include "server/rpc/door.h"

#include <string_view>

#include "absl/status/status.h"
#include "server/metrics/registry.h"
#include "server/queue/admission.h"
#include "server/queue/caller.h"

namespace pqsign {
namespace {

constexpr MetricName kRequests = {"pqsign_requests_total", "Calls answered."};
constexpr MetricName kDuration = {
    "pqsign_request_duration_seconds",
    "Time from a call's arrival until its reply is handed to gRPC."};
constexpr MetricName kItems = {"pqsign_batch_items_total",
                               "Items of the batches that were admitted."};
constexpr MetricName kSize = {"pqsign_batch_size", "Items in a batch."};

}  // namespace

CodeCounter::CodeCounter(Registry& registry, MetricName name,
                         std::string_view method) {
  constexpr int kLast = static_cast<int>(absl::StatusCode::kUnauthenticated);
  for (int code = 0; code <= kLast; ++code) {
    by_code_.push_back(&registry.Counter(
        name, {{"method", method},
               {"code", absl::StatusCodeToString(
                            static_cast<absl::StatusCode>(code))}}));
  }
}

Door::Door(std::string_view method, Lane lane, Admission& admission,
           Registry& registry)
    : access(MethodNamed(method)),
      lane(lane),
      admission(admission),
      requests(registry, kRequests, method),
      duration(registry.Histogram(kDuration, SecondsBuckets(),
                                  {{"method", method}})) {}

BatchDoor::BatchDoor(std::string_view method, Admission& admission,
                     Registry& registry)
    : Door(method, Lane::kBulk, admission, registry),
      items(registry, kItems, method),
      size(registry.Histogram(kSize, SizeBuckets(), {{"method", method}})) {}

}  // namespace pqsign
