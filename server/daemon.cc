#include "server/daemon.h"

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/log/log.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "common/version.h"
#include "core/backend.h"
#include "core/kem.h"
#include "core/self_test.h"
#include "formats/audit/entry.h"
#include "formats/audit/record.h"
#include "formats/audit/segments.h"
#include "prometheus/exposer.h"
#include "server/access/access.h"
#include "server/access/gate.h"
#include "server/audit/checkpoint_key.h"
#include "server/audit/journal.h"
#include "server/audit/log.h"
#include "server/config/config.h"
#include "server/confinement.h"
#include "server/custody/custodian.h"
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
#include "server/replica/follower.h"
#include "server/rpc/call_record.h"
#include "server/rpc/server.h"
#include "server/rpc/tls.h"
#include "server/sandbox/sandbox.h"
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

void ExportSandbox(Registry& registry, std::span<const SandboxLayer> sandbox) {
  for (const auto& [name, status] : sandbox) {
    registry.Constant({"pqsign_sandbox", "1 if this layer is in force."},
                      {{"layer", name}}, status.ok() ? 1 : 0);
  }
}

AuditEntry StartEntry(const Journal& journal,
                      std::span<const SandboxLayer> sandbox) {
  AuditEntry entry(kStartEvent);
  entry.Text("build", kVersion)
      .Number("torn_bytes", journal.segment().torn_bytes());
  for (const auto& [name, status] : sandbox) entry.Flag(name, status.ok());
  return entry;
}

// Nothing can be signed while sealed, so each change gets a checkpoint at once.
void SignSealChanges(RootKey& root, AuditLog& audit, CheckpointKey& key) {
  root.Watch([&audit, &key, was_sealed = root.sealed()](bool sealed) mutable {
    if (std::exchange(was_sealed, sealed) == sealed) return;
    audit.AppendAndSign(AuditEntry(sealed ? "sealed" : "unsealed"))
        .IgnoreError();
    if (sealed) key.Wipe();
  });
}

}  // namespace

absl::Status RunDaemon(const Config& config) {
  ABSL_RETURN_IF_ERROR(HardenProcess());
  RaiseFileLimit();
  LimitSpareHeap(UsableCpus());
  // Each call wakes several threads. If they wait their turn, each finds more
  // to do, and a call costs fewer switches.
  PreemptOnWaking(false);
  ABSL_ASSIGN_OR_RETURN(const Backend backend, Backend::Find(config.backend));
  ABSL_RETURN_IF_ERROR(KnownAnswerTest(backend));
  ABSL_RETURN_IF_ERROR(KemKnownAnswerTest(backend));
  if (config.listen) {
    ABSL_RETURN_IF_ERROR(CheckTlsFilesExist(config.tls));
  }
  ABSL_RETURN_IF_ERROR(CheckPolicyFile(config));

  ABSL_ASSIGN_OR_RETURN(const std::unique_ptr<LockedMemory> memory,
                        LockedMemory::Create(MemoryPlan::Fit(
                            LockedMemoryLimit(), UsableCpus(), config.workers,
                            config.key_cache_size)));
  ABSL_ASSIGN_OR_RETURN(DataFolder folder, RunLocked(*memory, [&] {
                          return DataFolder::Open(config, *memory);
                        }));
  CheckpointKey audit_key(config.data_dir, *memory, backend);
  ABSL_ASSIGN_OR_RETURN(
      const std::unique_ptr<Journal> journal,
      Journal::Open(config.data_dir / kAuditFolder,
                    config.audit_segment_mib << 20, audit_key));
  RootKey& root = folder.root();
  ABSL_RETURN_IF_ERROR(RunLocked(*memory, [&] {
    return root.Require(std::bind_front(&CheckpointKey::Load, &audit_key));
  }));
  Keyring keyring(std::move(folder), *memory, backend,
                  config.allow_experimental);

  // No thread outlives the steps above, and gRPC has not yet started its own.
  ABSL_ASSIGN_OR_RETURN(const std::vector<SandboxLayer> sandbox,
                        Confine(config));
  Access access(config);
  std::shared_ptr<grpc::ServerCredentials> tls;
  if (config.listen) {
    ABSL_ASSIGN_OR_RETURN(tls,
                          LoadTlsCredentials(config.tls, &access.watcher()));
  }
  ABSL_RETURN_IF_ERROR(access.Start());

  // The parts stop in the reverse of this order, so calls drain first.
  const auto registry = std::make_shared<Registry>();
  AuditEntry start = StartEntry(*journal, sandbox);
  AuditLog audit(*journal, std::chrono::seconds(config.audit_timeout_seconds),
                 *memory, *registry);
  // On a full disk the daemon still starts, and serves once there is room.
  audit.AppendAndSign(std::move(start)).IgnoreError();
  SignSealChanges(root, audit, audit_key);
  Admission admission(config.max_pending_mib << 20);
  const absl::Duration destroy_delay =
      absl::Seconds(config.destroy_delay_seconds);
  KeyManager keys(keyring, audit, *memory, *registry, destroy_delay);
  keys.DestroyDueKeys();
  Engine engine(keyring, *memory, *registry, backend,
                config.public_key_cache_size);
  Custodian custodian(keyring, *memory, *registry, destroy_delay);
  std::optional<Follower> follower;
  if (PostgresStore* store = keyring.folder().shared_store()) {
    follower.emplace(*store, keyring, custodian,
                     std::chrono::seconds(config.lease_seconds), *registry);
  }
  ExportSetup(*registry, *memory, backend);
  ExportAdmission(*registry, admission);
  ExportSandbox(*registry, sandbox);

  access.Export(*registry);
  const Gate gate = {access.authenticator(),
                     std::bind_front(RecordDenial, std::ref(audit))};

  std::unique_ptr<prometheus::Exposer> metrics;
  RpcServer server(config, keys, engine, custodian, keyring.lease(), admission,
                   audit, *registry);
  if (config.metrics_address) {
    ABSL_ASSIGN_OR_RETURN(metrics,
                          ServeMetrics(*config.metrics_address, registry));
  }
  ABSL_RETURN_IF_ERROR(server.Start(gate, std::move(tls)));

  LOG(INFO) << "pqsignd " << kVersion << " is ready";
  while (!WaitForStopSignal(absl::Seconds(2))) {
    keys.DestroyDueKeys();
    ReturnSpareHeap();
  }
  LOG(INFO) << "Draining calls, for up to " << config.drain_seconds << " s";
  return absl::OkStatus();
}

}  // namespace pqsign
