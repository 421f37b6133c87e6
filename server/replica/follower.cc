#include "server/replica/follower.h"

#include <chrono>
#include <stop_token>
#include <thread>

#include "absl/log/log.h"
#include "absl/status/status.h"
#include "absl/status/status_macros.h"
#include "server/replica/lease.h"

namespace pqsign {
namespace {

constexpr std::chrono::milliseconds kPause(200);

}  // namespace

Follower::Follower(PostgresStore& store, Keyring& keyring, Custodian& custodian,
                   std::chrono::seconds lease, Registry& registry)
    : store_(store), keyring_(keyring), custodian_(custodian), lease_(lease) {
  registry.Gauge(
      {"pqsign_database_up", "1 if the last poll of the database succeeded."},
      {}, [this] { return in_touch_.load(); });
  registry.Gauge(
      {"pqsign_lease_remaining_seconds",
       "How long this replica may still sign without the database."},
      {}, [&keyring] {
        return std::chrono::duration<double>(keyring.lease().remaining())
            .count();
      });
  // Nothing is cached yet, so nothing can be out of date.
  keyring_.lease().RunUntil(Lease::Now() + lease_);
  Poll();
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (std::this_thread::sleep_for(kPause), !stop.stop_requested()) Poll();
  });
}

void Follower::Poll() {
  const absl::Status status = CatchUp();
  const bool was_in_touch = in_touch_.exchange(status.ok());
  if (status.ok()) {
    LOG_IF(INFO, !was_in_touch) << "The database is back";
  } else if (was_in_touch) {
    LOG(ERROR) << "Lost the database: " << status.message();
  } else {
    LOG_EVERY_N_SEC(ERROR, 10) << "Still no database: " << status.message();
  }
}

absl::Status Follower::CatchUp() {
  const Lease::Time asked = Lease::Now();
  ABSL_ASSIGN_OR_RETURN(const PostgresStore::News news, store_.Poll());
  if (news.sealed_at) {
    custodian_.SealThisReplicaIf(
        [&] { return store_.NoteSealing(*news.sealed_at); });
  }
  if (news.all_outdated) {
    keyring_.ForgetAll();
  } else if (!news.outdated.empty()) {
    keyring_.Forget(news.outdated);
  }
  keyring_.lease().RunUntil(asked + lease_);
  return absl::OkStatus();
}

}  // namespace pqsign
