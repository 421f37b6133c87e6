// What all the calls of one method share.

#ifndef PQSIGN_SERVER_RPC_DOOR_H_
#define PQSIGN_SERVER_RPC_DOOR_H_

#include <cstddef>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "prometheus/counter.h"
#include "prometheus/histogram.h"
#include "server/access/methods.h"
#include "server/metrics/registry.h"
#include "server/queue/admission.h"
#include "server/queue/caller.h"

namespace pqsign {

// A method's counter, with a series ready for each gRPC status code.
class CodeCounter {
 public:
  CodeCounter(Registry& registry, MetricName name, std::string_view method);

  void Add(absl::StatusCode code, size_t count = 1) const {
    by_code_[static_cast<size_t>(code)]->Increment(static_cast<double>(count));
  }

 private:
  std::vector<prometheus::Counter*> by_code_;
};

struct Door {
  Door(std::string_view method, Lane lane, Admission& admission,
       Registry& registry);

  const Method& access;
  Lane lane;
  Admission& admission;
  CodeCounter requests;
  prometheus::Histogram& duration;
};

struct BatchDoor : Door {
  BatchDoor(std::string_view method, Admission& admission, Registry& registry);

  CodeCounter items;
  prometheus::Histogram& size;
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_RPC_DOOR_H_
