#include "server/daemon.h"

#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/log/log.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/version.h"
#include "core/backend.h"
#include "core/self_test.h"
#include "prometheus/exposer.h"
#include "server/access/access.h"
#include "server/access/gate.h"
#include "server/config/config.h"
#include "server/keys/data_folder.h"
#include "server/keys/key_manager.h"
#include "server/keys/keyring.h"
#include "server/memory/locked_memory.h"
#include "server/memory/locked_thread.h"
#include "server/memory/plan.h"
#include "server/metrics/endpoint.h"
#include "server/metrics/registry.h"
#include "server/queue/admission.h"
#include "server/queue/caller.h"
#include "server/rpc/server.h"
#include "server/rpc/tls.h"
#include "server/signing/engine.h"
#include "server/system/heap.h"
#include "server/system/process.h"

namespace pqsign {
namespace {

void ExportSetup(Registry& registry, const LockedMemory& memory,
                 Backend backend) {
  const MemoryPlan& plan = memory.plan();
  registry.Constant({"pqsign_build_info", "1, labelled with what is running."},
                    {{"version", kVersion}, {"backend", backend.name()}}, 1);
  registry.Constant({"pqsign_locked_bytes", "Memory locked for secrets."},
                    {{"arena", memory.arena_kind()}},
                    static_cast<double>(plan.locked_bytes()));
  registry.Constant({"pqsign_workers", "Threads that sign with resident keys."},
                    {}, static_cast<double>(plan.workers));
  LOG(INFO) << "Back end " << backend.name() << ", " << plan.workers
            << " workers, room for " << plan.cached_keys << " resident keys, "
            << plan.locked_bytes() / 1024 << " KiB locked, arena from "
            << memory.arena_kind();
}

void ExportAdmission(Registry& registry, const Admission& admission) {
  for (const Lane lane : {Lane::kUnary, Lane::kBulk}) {
    const std::string_view name = kLaneNames[static_cast<size_t>(lane)];
    registry.Gauge(
        {"pqsign_pending_bytes", "Budget held by the calls in progress."},
        {{"lane", name}}, [&admission, lane] { return admission.held(lane); });
    registry.Constant(
        {"pqsign_pending_limit_bytes", "The budget for calls in progress."},
        {{"lane", name}}, static_cast<double>(admission.bytes_per_lane()));
  }
}

}  // namespace

absl::Status RunDaemon(const Config& config) {
  ABSL_RETURN_IF_ERROR(HardenProcess());
  RaiseFileLimit();
  LimitSpareHeap();
  ABSL_ASSIGN_OR_RETURN(const Backend backend, Backend::Find(config.backend));
  ABSL_RETURN_IF_ERROR(KnownAnswerTest(backend));
  Access access(config);
  std::shared_ptr<grpc::ServerCredentials> tls;
  if (config.listen) {
    ABSL_ASSIGN_OR_RETURN(tls,
                          LoadTlsCredentials(config.tls, &access.watcher()));
  }
  ABSL_RETURN_IF_ERROR(access.Start());

  ABSL_ASSIGN_OR_RETURN(const std::unique_ptr<LockedMemory> memory,
                        LockedMemory::Create(MemoryPlan::Fit(
                            LockedMemoryLimit(), UsableCpus(), config.workers,
                            config.key_cache_size)));
  ABSL_ASSIGN_OR_RETURN(DataFolder folder, RunLocked(*memory, [&] {
                          return DataFolder::Open(
                              config.data_dir, config.seal_key_file, *memory);
                        }));
  Keyring keyring(std::move(folder), *memory, backend);

  // The parts stop in the reverse of this order, so calls drain first.
  const auto registry = std::make_shared<Registry>();
  Admission admission(config.max_pending_mib << 20);
  KeyManager keys(keyring, *memory, *registry);
  Engine engine(keyring, *memory, *registry, backend,
                config.public_key_cache_size);
  ExportSetup(*registry, *memory, backend);
  ExportAdmission(*registry, admission);

  access.Export(*registry);
  const Gate gate = {access.authenticator(),
                     /*on_denial=*/[](const Denial&) {}};

  std::unique_ptr<prometheus::Exposer> metrics;
  RpcServer server(config, keys, engine, admission, *registry);
  if (config.metrics_address) {
    ABSL_ASSIGN_OR_RETURN(metrics,
                          ServeMetrics(*config.metrics_address, registry));
  }
  ABSL_RETURN_IF_ERROR(server.Start(gate, std::move(tls)));

  LOG(INFO) << "pqsignd " << kVersion << " is ready";
  while (!WaitForStopSignal(absl::Seconds(2))) ReturnSpareHeap();
  LOG(INFO) << "Draining calls, for up to " << config.drain_seconds << " s";
  return absl::OkStatus();
}

}  // namespace pqsign
