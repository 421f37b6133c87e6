#include "server/metrics/endpoint.h"

#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "absl/log/log.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "prometheus/exposer.h"
#include "server/config/host_port.h"
#include "server/metrics/registry.h"

namespace pqsign {

absl::StatusOr<std::unique_ptr<prometheus::Exposer>> ServeMetrics(
    const HostPort& address, const std::shared_ptr<Registry>& registry) {
  std::unique_ptr<prometheus::Exposer> exposer;
  try {
    // CivetWeb's options. A silent client holds a thread until the timeout.
    exposer = std::make_unique<prometheus::Exposer>(
        std::vector<std::string>{"listening_ports", address.ToString(),  //
                                 "num_threads", "4",                     //
                                 "request_timeout_ms", "5000"});
  } catch (const std::exception&) {  // Its text does not give the cause.
    return absl::UnavailableError(absl::StrCat(
        "cannot serve metrics on ", address.ToString(),
        ": the port is in use, or the address is not this machine's. Give "
        "--metrics-address another, port 0 for any free one, or \"off\""));
  }
  exposer->RegisterCollectable(registry);
  LOG(INFO) << "Metrics are at http://" << address.host << ":"
            << exposer->GetListeningPorts().front() << "/metrics";
  return exposer;
}

}  // namespace pqsign
