// Serves the registry at /metrics, over plain HTTP.

#ifndef PQSIGN_SERVER_METRICS_ENDPOINT_H_
#define PQSIGN_SERVER_METRICS_ENDPOINT_H_

#include <memory>

#include "absl/status/statusor.h"
#include "prometheus/exposer.h"
#include "server/config/host_port.h"
#include "server/metrics/registry.h"

namespace pqsign {

// It serves until the result is destroyed.
absl::StatusOr<std::unique_ptr<prometheus::Exposer>> ServeMetrics(
    const HostPort& address, const std::shared_ptr<Registry>& registry);

}  // namespace pqsign

#endif  // PQSIGN_SERVER_METRICS_ENDPOINT_H_
