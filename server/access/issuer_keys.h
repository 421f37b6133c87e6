// Keeps one issuer's keys fresh, from its discovery document.

#ifndef PQSIGN_SERVER_ACCESS_ISSUER_KEYS_H_
#define PQSIGN_SERVER_ACCESS_ISSUER_KEYS_H_

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "policy/policy.h"
#include "server/access/key_set.h"

namespace pqsign {

struct TrustedKeys {
  std::shared_ptr<const KeySet> set;
  absl::Time until = absl::InfiniteFuture();
};

// It fetches on a thread of its own, so a slow issuer holds up nothing else.
// Thread-safe.
class IssuerKeys {
 public:
  // That thread calls `on_change` when different keys have come into force.
  IssuerKeys(const Issuer& issuer, std::function<void()> on_change);

  bool IsFor(const Issuer& issuer) const {
    return issuer.url == url_ && issuer.ca_file == ca_file_ &&
           issuer.keys_file.empty();
  }

  // Never waits. If `key_id` is new to it, it asks for a fetch, and fails with
  // Unavailable unless it has only just made one.
  absl::StatusOr<TrustedKeys> KeysFor(std::string_view key_id);

  // Whether the last fetch failed.
  bool failing() const;

 private:
  absl::StatusOr<KeySet> Fetch(const std::stop_token& stop) const;
  void Keep(absl::StatusOr<KeySet> fetched);
  void Run(const std::stop_token& stop);

  const std::string url_;
  const std::filesystem::path ca_file_;
  const std::function<void()> on_change_;

  mutable std::mutex mutex_;
  std::condition_variable_any wake_;
  std::shared_ptr<const KeySet> keys_;
  absl::Time fetched_ = absl::InfinitePast();
  bool wanted_ = false;
  bool failing_ = false;

  std::jthread thread_;  // Last, so that it stops first.
};

}  // namespace pqsign

#endif  // PQSIGN_SERVER_ACCESS_ISSUER_KEYS_H_
